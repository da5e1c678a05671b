// Package window reads moments and spans of a trace as users type them: times since its start, such
// as 7d,30d, or dates on its site's clocks, such as 2016-12-30,2017-01-01.
//
// Reading and placing are two steps, since a log says when it began only once it has been read.
package window

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"time"

	"github.com/trace/trace/internal/duration"
)

// ErrNoOrigin refuses a date in a trace that has none.
var ErrNoOrigin = errors.New("the trace does not say on what date it starts; give times since its start, such as 30d")

// A Moment is a time since a trace's start, or a date. A date without a time is the start of that
// day. The zero Moment is none.
type Moment struct {
	text    string
	seconds float64
	date    time.Time // what the clocks show, held as UTC unless zoned
	layout  string    // of text, if it is a date
}

// Only spellings that cannot be read in two ways: 1/5/2003 is not among them.
var dayLayouts = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "2 January 2006"}

const (
	monthLayout = "2006-1"
	zoneLayout  = "Z07:00"
)

var layouts = sync.OnceValue(func() []string {
	all := []string{monthLayout}
	for _, day := range dayLayouts {
		for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05", "T15:04" + zoneLayout, "T15:04:05" + zoneLayout, " 15:04:05" + zoneLayout} {
			all = append(all, day+clock)
		}
	}
	return all
})

// ParseMoment reads a duration or a date. A blank text is no moment.
func ParseMoment(text string) (Moment, error) {
	m := Moment{text: strings.TrimSpace(text)}
	if m.text == "" {
		return m, nil
	}
	for _, layout := range layouts() {
		if date, err := time.Parse(layout, strings.ToUpper(m.text)); err == nil {
			m.date, m.layout = date, layout
			return m, nil
		}
	}
	seconds, err := duration.Parse(m.text)
	if err != nil {
		return Moment{}, fmt.Errorf("%w, nor a date such as 2003-05-01 or 2003-05-01T14:30", err)
	}
	m.seconds = seconds
	return m, nil
}

// String returns the moment as it was typed, or "" for none.
func (m Moment) String() string { return m.text }

// IsDate reports whether the moment needs to know when a trace began.
func (m Moment) IsDate() bool { return m.layout != "" }

func (m Moment) zoned() bool { return strings.HasSuffix(m.layout, zoneLayout) }

// Seconds returns the moment in seconds since origin, or unset if there is none. A date is on the
// clocks of zone, unless it names an offset of its own.
func (m Moment) Seconds(origin time.Time, zone *time.Location, unset float64) (float64, error) {
	switch {
	case m.text == "":
		return unset, nil
	case !m.IsDate():
		return m.seconds, nil
	case origin.IsZero():
		return 0, ErrNoOrigin
	case m.zoned():
		return Since(origin, m.date), nil
	}
	return Since(origin, FirstShown(m.date, zone)), nil
}

// NotBefore reports whether m is known, without a trace, to be at or after other.
func (m Moment) NotBefore(other Moment) bool {
	if m.text == "" || other.text == "" || m.IsDate() != other.IsDate() || m.zoned() != other.zoned() {
		return false
	}
	if m.IsDate() {
		return !m.date.Before(other.date)
	}
	return m.seconds >= other.seconds
}

// FirstShown returns the first instant at which the clocks of zone show the date and time of wall,
// which is held as UTC. If summer time skips that time, it returns the instant of the skip.
func FirstShown(wall time.Time, zone *time.Location) time.Time {
	// A day earlier is before any offset could put it; from there, try each of the zone's periods.
	from := wall.Add(-24 * time.Hour).In(zone)
	for {
		_, offset := from.Zone()
		_, until := from.ZoneBounds()
		shown := wall.Add(-time.Duration(offset) * time.Second).In(zone)
		switch {
		case shown.Before(from):
			return from
		case !until.After(from) || shown.Before(until):
			return shown
		}
		from = until
	}
}

// Since returns the seconds from origin to t. It is not limited to the 292 years of a time.Duration.
func Since(origin, t time.Time) float64 { return float64(t.UnixMicro()-origin.UnixMicro()) / 1e6 }

// After returns the time on the clocks of zone that is some seconds after origin.
func After(origin time.Time, seconds float64, zone *time.Location) time.Time {
	whole, part := math.Modf(seconds)
	return time.Unix(origin.Unix()+int64(whole), int64(origin.Nanosecond())+int64(part*1e9)).In(zone)
}
