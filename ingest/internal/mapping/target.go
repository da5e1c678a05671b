package mapping

import (
	"slices"
	"strings"

	"github.com/trace/trace/internal/delimited"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/workload"
)

// A Quantity is a way to read a cell.
type Quantity int

// The quantities. Those from Instant on are numbers with a unit.
const (
	ID Quantity = iota
	Text
	Integer
	List
	Instant
	Duration
	Amount
	Mebibytes
	Kibibytes
)

// IsTime reports whether the quantity is in seconds.
func (q Quantity) IsTime() bool { return q == Instant || q == Duration }

// A Target is something that a table's column can fill: a column of the job table, or one of the
// times from which the wait and the run time follow.
type Target struct {
	Name     string
	Column   workload.Column // unless it is one of those times
	Quantity Quantity
}

// The targets that are no columns of the job table.
const (
	Start     = "start"
	End       = "end"
	Suspended = "suspended" // the part of the time from start to end in which the job did not run
)

func targets() []Target {
	var all []Target
	for _, c := range workload.Columns() {
		t := Target{c.String(), c, Amount}
		switch {
		case c == workload.JobID:
			t.Quantity = ID
		case c == workload.Submit || c == workload.Eligible:
			t.Quantity = Instant
		case c.Kind() != workload.Number:
			t.Quantity = map[workload.Kind]Quantity{workload.Text: Text, workload.Integer: Integer, workload.List: List}[c.Kind()]
		case strings.HasPrefix(c.Unit(), "s"):
			t.Quantity = Duration
		case c.Unit() == "MiB":
			t.Quantity = Mebibytes
		case c.Unit() == "KiB":
			t.Quantity = Kibibytes
		}
		all = append(all, t)
	}
	return append(all, Target{Name: Start, Quantity: Instant}, Target{Name: End, Quantity: Instant}, Target{Name: Suspended, Quantity: Duration})
}

func targetNames() []string {
	var names []string
	for _, t := range targets() {
		names = append(names, t.Name)
	}
	return names
}

func targetNamed(name string) Target { return targets()[slices.Index(targetNames(), name)] }

// IsExport reports whether header is that of a job table which this program wrote, in this
// version or an earlier one.
func IsExport(header []string) bool {
	return len(header) > int(workload.ThinkTime) && len(header) <= len(workload.Columns()) && slices.Equal(header, targetNames()[:len(header)])
}

// SerialUnit is that of dates which a spreadsheet has saved as numbers.
const SerialUnit = "serial"

var timeUnits = map[string]float64{
	"ns": 1e-9, "nanoseconds": 1e-9, "us": 1e-6, "µs": 1e-6, "usec": 1e-6, "micros": 1e-6, "microseconds": 1e-6,
	"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "s": 1, "sec": 1, "secs": 1, "seconds": 1,
	"min": 60, "mins": 60, "minutes": 60, "h": 3600, "hr": 3600, "hrs": 3600, "hours": 3600, "d": 86400, "days": 86400,
}

// units returns the units that a quantity can be given in, as multiples of the job table's.
func (q Quantity) units() map[string]float64 {
	switch q {
	case Instant, Duration:
		return timeUnits
	case Amount:
		return map[string]float64{"milli": 1e-3, "millicores": 1e-3, "percent": 1e-2}
	case Mebibytes, Kibibytes: // schedulers mean powers of 1024 by KB, MB and GB too
		size := 1.0 / (1 << 10)
		if q == Mebibytes {
			size /= 1 << 10
		}
		units := map[string]float64{"b": size, "bytes": size}
		for _, prefix := range []string{"k", "m", "g", "t"} {
			size *= 1 << 10
			units[prefix+"b"], units[prefix+"ib"] = size, size
		}
		return units
	}
	return nil
}

var (
	wordPattern = lazy.Regexp(`[\pL\pN]+`)
	humps       = lazy.Regexp(`(\p{Ll})(\p{Lu})`)
	// singularUnits count only for a duration: submit_hour is an hour of the day.
	singularUnits = map[string]string{"second": "s", "m": "min", "minute": "min", "hour": "h", "day": "d"}
	byteUnits     = strings.NewReplacer("KiB", "KIB", "MiB", "MIB", "GiB", "GIB", "TiB", "TIB", "kB", "KB")
)

// splitUnit returns a column's name without its spelling, as [delimited.Key] does, and apart from
// it the unit that it states: "Elapsed (min)", "elapsedMin" and "minutes_elapsed" all give
// "elapsed". A short unit counts only as the last word, since min_run_time is a minimum.
func (q Quantity) splitUnit(name string) (key, unit string) {
	spaced := humps().ReplaceAllString(byteUnits.Replace(name), "$1 $2")
	words := wordPattern().FindAllString(strings.ToLower(spaced), -1)
	for i, word := range slices.Backward(words) {
		last := i == len(words)-1
		if full, found := singularUnits[word]; found && last && i > 0 && q == Duration {
			word = full
		}
		_, isUnit := q.units()[word]
		if isUnit && (last && (i > 0 || len(word) > 1) || len(word) > 3 || word == "sec") {
			rest := slices.Delete(words, i, i+1)
			return strings.Join(slices.DeleteFunc(rest, func(w string) bool { return w == "in" }), ""), word
		}
	}
	key = delimited.Key(name)
	for _, word := range []string{"milliseconds", "microseconds", "nanoseconds", "seconds", "minutes", "hours"} {
		if rest, found := strings.CutSuffix(key, word); found && q.IsTime() {
			return rest, word
		}
	}
	return key, ""
}
