package table

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/usage"
)

// A NumberFormat says how to write a column's numbers. The zero value gives about four digits.
type NumberFormat struct {
	fixed    bool
	decimals int
	grouped  bool
	unit     string // "%" or a unit of time
}

var (
	numberPattern = lazy.Regexp(`^(?:(#,##)?(0)(?:\.(0{1,12}))?)? *(%|us|µs|ms|s|min|h|d)?$`)
	secondsIn     = map[string]float64{"us": 1e-6, "µs": 1e-6, "ms": 1e-3, "s": 1, "min": 60, "h": 3600, "d": 86400}
)

// UnmarshalText reads a pattern as spreadsheets have them, a unit, or both: "0.00", "#,##0",
// "0.0%", "h" or "0.0 min". A unit of time applies to times, and % to numbers without a unit.
func (f *NumberFormat) UnmarshalText(text []byte) error {
	parts := numberPattern().FindStringSubmatch(strings.TrimSpace(string(text)))
	if parts == nil {
		return usage.Errorf("a number format cannot be %q; write one such as 0, 0.00, #,##0, 0.0%% or 0.0 h, with the unit us, ms, s, min, h or d", text)
	}
	*f = NumberFormat{grouped: parts[1] != "", fixed: parts[2] != "", decimals: len(parts[3]), unit: parts[4]}
	return nil
}

// MarshalText returns what [NumberFormat.UnmarshalText] reads.
func (f NumberFormat) MarshalText() ([]byte, error) {
	pattern := ""
	if f.grouped {
		pattern = "#,##"
	}
	if f.fixed {
		pattern += strconv.FormatFloat(0, 'f', f.decimals, 64)
	}
	return []byte(strings.TrimSpace(pattern + " " + f.unit)), nil
}

// suiting gives a column of seconds a smaller unit if all are under a tenth, unless a format is asked for.
func (f NumberFormat) suiting(c Column) NumberFormat {
	most := 0.0
	for _, x := range c.Numbers {
		if math.Abs(x) > most {
			most = math.Abs(x)
		}
	}
	switch {
	case f != NumberFormat{} || c.Unit != "s" || most == 0 || most >= 0.1:
	case most < 1e-3:
		f.unit = "µs"
	default:
		f.unit = "ms"
	}
	return f
}

// inUnit returns a column of numbers in the format's unit, if they can be put in it.
func (f NumberFormat) inUnit(c Column) Column {
	switch {
	case f.unit == "%" && c.Unit == "":
		c.Numbers, c.Unit = each(c.Numbers, func(x float64) float64 { return 100 * x }), f.unit
	case secondsIn[f.unit] > 0 && secondsIn[c.Unit] > 0:
		from := secondsIn[c.Unit]
		c.Numbers, c.Unit = each(c.Numbers, func(x float64) float64 { return x * from / secondsIn[f.unit] }), f.unit
	}
	return c
}

// texts writes values, each with its interval if it has one. A format with decimals may round to 0.
func (f NumberFormat) texts(values, intervals []float64) []string {
	decimals := f.decimals
	if !f.fixed {
		decimals = decimalsWithIntervals(values, intervals)
	}
	write := func(x float64) string {
		text := rounded(x, decimals)
		if f.fixed && math.Abs(x) <= math.Pow10(-decimals)/2 {
			text = rounded(0, decimals)
		}
		if f.grouped {
			return withThousands(text)
		}
		return text
	}
	texts := make([]string, len(values))
	for row, x := range values {
		switch {
		case math.IsNaN(x):
			texts[row] = unknown
		case intervals == nil || math.IsNaN(intervals[row]):
			texts[row] = write(x)
		default:
			texts[row] = write(x) + plusMinus + write(intervals[row])
		}
	}
	return texts
}

const plusMinus = " ± "

// decimalsWithIntervals adds up to two decimals, so that the narrowest interval shows a digit.
func decimalsWithIntervals(values, intervals []float64) int {
	decimals := decimalsFor(values)
	wide := slices.DeleteFunc(slices.Clone(intervals), func(x float64) bool { return !(x > 0) || math.IsInf(x, 0) })
	if len(wide) == 0 {
		return decimals
	}
	return min(max(decimals, -magnitude(slices.Min(wide))), decimals+2)
}

var wholePart = lazy.Regexp(`^(-?[0-9]+)([0-9]{3})`)

func withThousands(number string) string {
	for wholePart().MatchString(number) {
		number = wholePart().ReplaceAllString(number, "$1,$2")
	}
	return number
}

// formatOf returns the format that is given for a column, or for the measure that it is the
// interval or the difference of, or for its unit.
func (p Presentation) formatOf(c Column) NumberFormat {
	format := cmp.Or(p.Formats[c.Name], p.Formats[measureOf(c.Name)])
	if c.Unit == "" {
		return format
	}
	return cmp.Or(format, p.Formats[c.Unit])
}
