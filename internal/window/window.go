package window

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trace/trace/internal/lazy"
)

// A Window is the time from one moment to another. Either may be none, which leaves that end open.
type Window struct{ From, To Moment }

// Parse reads FROM,TO, or one whole year, quarter, month or day: 2016, 2016-Q4, 2016-12, 2016-12-30.
// A blank text is the window with both ends open.
func Parse(text string) (w Window, err error) {
	if strings.TrimSpace(text) == "" {
		return w, nil
	}
	from, to, paired := strings.Cut(text, ",")
	if !paired {
		from, to, paired = calendarBounds(strings.TrimSpace(text))
	}
	if !paired || strings.Contains(to, ",") {
		return w, fmt.Errorf("%q is not a window; give FROM,TO, as in 7d,30d or 2016-12-30,2017-01-01, or one year, quarter, month or day, as in 2016-12", text)
	}
	w.From, err = ParseMoment(from)
	if err != nil {
		return Window{}, err
	}
	w.To, err = ParseMoment(to)
	if err != nil {
		return Window{}, err
	}
	if w.From.NotBefore(w.To) {
		return Window{}, w.reversed()
	}
	return w, nil
}

func (w Window) reversed() error {
	return fmt.Errorf("the window must end after it begins, and %s is not after %s", w.To, w.From)
}

var yearOrQuarter = lazy.Regexp(`^(\d{4})(?:-?[qQ]([1-4]))?$`)

// calendarBounds returns the first day of the period that text names, and that of the next.
func calendarBounds(text string) (from, to string, ok bool) {
	var first time.Time
	var months, days int
	m, _ := ParseMoment(text) // what is no date has no layout
	switch match := yearOrQuarter().FindStringSubmatch(text); {
	case match != nil:
		year, _ := strconv.Atoi(match[1])
		first, months = time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC), 12
		if quarter, err := strconv.Atoi(match[2]); err == nil {
			first, months = first.AddDate(0, 3*(quarter-1), 0), 3
		}
	case m.layout == monthLayout:
		first, months = m.date, 1
	case slices.Contains(dayLayouts, m.layout):
		first, days = m.date, 1
	default:
		return "", "", false
	}
	return first.Format(time.DateOnly), first.AddDate(0, months, days).Format(time.DateOnly), true
}

// String returns the window as FROM,TO, for [Parse] to read back.
func (w Window) String() string { return w.From.text + "," + w.To.text }

// IsSet reports whether the window has an end.
func (w Window) IsSet() bool { return w.From.text != "" || w.To.text != "" }

// HasDates reports whether the window needs to know when a trace began.
func (w Window) HasDates() bool { return w.From.IsDate() || w.To.IsDate() }

// Seconds returns the window's ends in seconds since origin. An open end is an infinity.
func (w Window) Seconds(origin time.Time, zone *time.Location) (from, to float64, err error) {
	from, err = w.From.Seconds(origin, zone, math.Inf(-1))
	if err != nil {
		return 0, 0, err
	}
	to, err = w.To.Seconds(origin, zone, math.Inf(1))
	if err != nil {
		return 0, 0, err
	}
	if from >= to {
		return 0, 0, w.reversed()
	}
	return from, to, nil
}

// Warnings tells of an end on the last day of a month, whose writer probably meant to include that day.
func (w Window) Warnings() []string {
	next := w.To.date.AddDate(0, 0, 1)
	if !slices.Contains(dayLayouts, w.To.layout) || next.Day() != 1 || w.From.date.AddDate(0, 0, 1).Equal(w.To.date) {
		return nil
	}
	return []string{fmt.Sprintf("the window ends as %s begins; to include that day, end it at %s", w.To, next.Format(time.DateOnly))}
}
