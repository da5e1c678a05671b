package ingest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trace/trace/ingest/internal/mapping"
	"github.com/trace/trace/ingest/internal/value"
	"github.com/trace/trace/internal/delimited"
	"github.com/trace/trace/internal/duration"
	"github.com/trace/trace/workload"
)

// fill reads the cells of one binding into the job.
func (r *rowReader) fill(b *mapping.Binding) error {
	switch b.Quantity {
	case mapping.ID:
		return r.fillID(b.Columns[0])
	case mapping.Text:
		*r.job.Text(b.Column) = r.label(b)
		return nil
	case mapping.List:
		return r.fillList(b)
	case mapping.Integer:
		value, known, err := r.row.Number(b.Columns[0])
		switch {
		case !known || slices.Contains(b.Unknown, value):
		case value != math.Trunc(value) || math.Abs(value) > 1<<53:
			return r.refuse(b.Columns[0], "not a whole number")
		case b.Column == workload.Nice:
			r.job.Nice = workload.Known(int64(value))
		default:
			*r.job.Integer(b.Column) = asCount(r.unlessNegative(value))
		}
		return err
	}
	value, err := r.measure(b)
	if b.Column == workload.Submit && value.Known && !r.verbatim {
		r.noteSubmit(b, value.Value)
	}
	switch b.Name {
	case mapping.Start:
		r.start = value
	case mapping.End:
		r.end = value
	case mapping.Suspended:
		r.suspended = value
	default:
		*r.job.Number(b.Column) = value
	}
	return err
}

func (r *rowReader) noteSubmit(b *mapping.Binding, value float64) {
	const year1990, year2040 = 32874, 51136
	if b.Unit != "" || value < year1990 || value > year2040 {
		r.otherSubmits++
	} else if value != math.Trunc(value) {
		r.serialDates++
	}
}

func (r *rowReader) refuse(column int, why string) error {
	return r.row.Errorf("%s is %.40q, %s", r.header[column], r.row.Text(column), why)
}

func (r *rowReader) fillID(column int) error {
	text := r.row.Text(column)
	switch {
	case delimited.IsRounded(text):
		return r.refuse(column, delimited.ErrRounded.Error())
	case delimited.IsBlank(text):
		return nil
	}
	r.identify(&r.job, text)
	if r.job.SourceID != "" && strings.Trim(text, "0123456789.,eE+ ") == "" {
		if value, known, _ := r.row.Number(column); known && value == math.Trunc(value) && value < 1<<53 { // 7.0, or 1,234,567
			r.job.ID, r.job.SourceID = int64(value), ""
		}
	}
	return nil
}

func (r *rowReader) label(b *mapping.Binding) string {
	text := r.row.Text(b.Columns[0])
	switch {
	case r.verbatim:
	case b.Column == workload.Status && text == "-1" && r.statuses["*"] != "": // an exit code
	case text == "" || text == "NA" || text == "N/A" || text == "NULL" || text == `\N` || text == "-1" && b.Column != workload.StatusCode:
		return *r.job.Text(b.Column)
	case b.Unit != "":
		return b.Unit + "=" + text
	}
	return text
}

// listMarks may stand between and around the items of a list.
const listMarks = " ,;[]"

func (r *rowReader) fillList(b *mapping.Binding) error {
	text := r.row.Text(b.Columns[0])
	if delimited.IsBlank(text) || text == "-1" {
		return nil
	}
	list := r.job.List(b.Column)
	for item := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(listMarks, r) }) {
		value, err := strconv.ParseInt(strings.TrimSuffix(item, ".0"), 10, 64)
		if err != nil || value < 0 && b.Column != workload.DependsOn || value > math.MaxInt32 && b.Column == workload.Components {
			return r.refuse(b.Columns[0], "not a list of whole numbers such as 16 16 8")
		}
		*list = append(*list, value)
	}
	return nil
}

// measure returns the value of a binding in the job table's unit.
func (r *rowReader) measure(b *mapping.Binding) (number, error) {
	value, scale := b.Constant, b.Scale
	if len(b.Columns) > 0 {
		value = 1
	}
	for _, column := range b.Columns {
		factor, spelled, err := r.factor(b, column)
		if err != nil || !factor.Known {
			return number{}, err
		}
		if spelled {
			scale = 1
		}
		value *= factor.Value
	}
	if value < 0 && b.Column != workload.Priority {
		return r.unlessNegative(value), nil
	}
	if scale < 1 { // so that 460 thousandths are 0.46 to the last digit
		value /= math.Round(1 / scale)
	} else {
		value *= scale
	}
	if math.IsInf(value, 0) || b.Quantity.IsTime() && value > duration.Max {
		return number{}, r.row.Errorf("%s is %g, past the limit; if it has another unit, say so as in --map %s", b.Name, value, r.inMilliseconds(b))
	}
	if b.Quantity.IsTime() {
		value = duration.ToMicrosecond(value)
	}
	return workload.Known(value), nil
}

// inMilliseconds returns an example of a unit for b. An instant's is likely that of the others too.
func (r *rowReader) inMilliseconds(b *mapping.Binding) string {
	if b.Quantity != mapping.Instant {
		return b.Name + "=COLUMN:ms"
	}
	var pairs, durations []string
	for _, other := range r.bindings {
		switch {
		case len(other.Columns) == 0 || other.Unit != "" && other.Name != b.Name:
		case other.Quantity == mapping.Instant:
			pairs = append(pairs, other.Name+"="+r.header[other.Columns[0]]+":ms")
		case other.Quantity == mapping.Duration:
			durations = append(durations, other.Name)
		}
	}
	example := "'" + strings.Join(pairs, ",") + "'"
	if len(durations) > 0 {
		example += ", and likewise for " + strings.Join(durations, " and ") + " if not in seconds"
	}
	return example
}

// factor reads one column of a binding. A time that is spelled out comes in seconds, whatever the
// binding's unit.
func (r *rowReader) factor(b *mapping.Binding, column int) (_ number, spelled bool, _ error) {
	if b.Members != nil {
		sum, err := r.sumOfMembers(b, column)
		return sum, false, err
	}
	value, known, err := r.row.Number(column)
	switch {
	case err != nil && b.Quantity.IsTime() && isSpelled(r.row.Text(column)), known && r.isDateInDigits(b, column):
		value, err = r.spelledTime(b, column)
		return workload.Known(value), true, err
	case !known || slices.Contains(b.Unknown, value):
		return number{}, false, err
	case value > 0 && b.Layout != "":
		date, err := time.ParseInLocation(b.Layout, strconv.FormatFloat(value, 'f', -1, 64), r.zone)
		if err != nil {
			return number{}, false, r.refuse(column, "not a date like those above it")
		}
		return workload.Known(float64(date.Unix())), true, nil
	case value > 0 && b.Unit != "" && strings.EqualFold(b.Unit, mapping.SerialUnit):
		value = r.clock.ofSerial(value)
	}
	return workload.Known(value), false, nil
}

// sumOfMembers reads a cell such as "1=20,2=8000". The sum is unknown if it has none of the keys.
func (r *rowReader) sumOfMembers(b *mapping.Binding, column int) (sum number, _ error) {
	for member := range strings.SplitSeq(r.row.Text(column), ",") {
		key, text, _ := strings.Cut(strings.TrimSpace(member), "=")
		if !slices.Contains(b.Members, key) {
			continue
		}
		value, ok := finite(text)
		if !ok {
			return number{}, r.refuse(column, "in which "+key+" is not a number")
		}
		if value < 1<<63 { // Slurm marks memory per CPU with the top bit, and "none" with all of them
			sum = workload.Known(sum.Value + value)
		}
	}
	return sum, nil
}

// isDateInDigits reports whether a number such as 20240301 fits the time format that was given.
func (r *rowReader) isDateInDigits(b *mapping.Binding, column int) bool {
	if !r.clock.given || b.Quantity != mapping.Instant || b.Unit != "" {
		return false
	}
	_, err := r.clock.parse(r.row.Text(column))
	return err == nil
}

// isSpelled reports whether a cell that is no number may be a date or a duration.
func isSpelled(text string) bool {
	return strings.Trim(text, "0123456789., ") != "" || strings.Count(text, ".") == 2
}

// spelledTime reads a date, or a duration such as 1-02:03:04, 1h30m or "1 days 02:03:04".
func (r *rowReader) spelledTime(b *mapping.Binding, column int) (float64, error) {
	text := r.row.Text(column)
	if b.Quantity == mapping.Instant {
		seconds, err := r.clock.parse(text)
		if errors.Is(err, errAmbiguousDate) { // no fault of this row, so it is not one to skip
			return 0, fmt.Errorf("%v, %w", r.row.Errorf("%s is %q", r.header[column], text), err) //nolint:errorlint
		} else if err != nil {
			return 0, r.refuse(column, err.Error())
		}
		return seconds, nil
	}
	if isSacctBlank(text) {
		return -1, nil
	}
	if strings.Count(text, ":") == 1 {
		unit := b.Scale
		if b.Unit == "" || unit != 60 && unit != 3600 {
			return 0, r.refuse(column, fmt.Sprintf("which could be hours or minutes; say which with --map %s=%s:h or :min", b.Name, r.header[column]))
		}
		if seconds, ok := clockDuration(text); ok {
			return seconds * unit / 60, nil
		}
	}
	if seconds, ok := spelledDuration(text); ok {
		return seconds, nil
	}
	return 0, r.refuse(column, "not a number of seconds or a duration such as 1:30:00")
}

func spelledDuration(text string) (seconds float64, ok bool) {
	if seconds, ok := clockDuration(value.SpelledDays.Replace(text)); ok {
		return seconds, true
	}
	seconds, err := duration.Parse(text)
	return seconds, err == nil
}
