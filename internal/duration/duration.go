// Package duration reads and prints lengths of time as users type them: 90, 90s, 12h, 7d, 1h30m.
package duration

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/trace/trace/internal/lazy"
)

// Max is the longest duration and the latest time, in seconds: about 3,000 years. In microseconds,
// ninety of them add up without overflow.
const Max = 1e11

var units = map[string]float64{"us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400}

// Parse returns the seconds that text stands for. A bare number is seconds.
func Parse(text string) (float64, error) {
	rest := strings.ToLower(strings.TrimSpace(text))
	seconds, err := strconv.ParseFloat(rest, 64)
	if err != nil {
		seconds = sumOfTerms(rest)
	}
	if !(seconds >= 0) {
		return 0, fmt.Errorf("%q is not a duration such as 90s, 15m, 12h or 7d", text)
	}
	if seconds > Max {
		return 0, fmt.Errorf("%q is longer than the limit of %g s", text, Max)
	}
	return math.Abs(seconds), nil // -0 would print as a negative time
}

var numberWithUnit = lazy.Regexp(`(\d+\.?\d*|\.\d+) *([a-z]+) *`)

// sumOfTerms returns the seconds in "1h30m", or -1 if text is not of that form.
func sumOfTerms(text string) float64 {
	seconds, matched := 0.0, 0
	for _, term := range numberWithUnit().FindAllStringSubmatch(text, -1) {
		n, err := strconv.ParseFloat(term[1], 64)
		if unit, ok := units[term[2]]; ok && err == nil {
			seconds += n * unit
			matched += len(term[0])
		}
	}
	if matched == 0 || matched != len(text) {
		return -1
	}
	return seconds
}

// ToMicrosecond rounds seconds to the precision of the job table.
func ToMicrosecond(seconds float64) float64 {
	if seconds == math.Trunc(seconds) || seconds >= 1<<32 { // beyond that a double has no finer digits
		return seconds
	}
	return math.Round(seconds*1e6) / 1e6
}

// Format returns seconds in the largest unit that holds them whole, for [Parse] to read back.
func Format(seconds float64) string {
	for _, unit := range []string{"d", "h", "m"} {
		if n := seconds / units[unit]; n >= 1 && n == float64(int64(n)) {
			return strconv.FormatInt(int64(n), 10) + unit
		}
	}
	return strconv.FormatFloat(seconds, 'f', -1, 64) + "s"
}
