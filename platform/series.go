package platform

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/trace/trace/internal/duration"
	"github.com/trace/trace/internal/window"
)

const day = 86400

// A Series is a value that changes in steps. The first also holds before its time, and the last for ever.
type Series struct {
	Steps []Step `json:"steps,omitempty"`
	// Daily is set if the times are those of every day on the site's clocks.
	Daily bool `json:"daily,omitempty"`
	// File is where the steps were read from, if from anywhere.
	File string `json:"-"`
}

// A Step is a value of a [Series], from some time on.
type Step struct {
	From  Moment  `json:"from,omitzero"`
	Value float64 `json:"value"`
}

// parseSeries reads a number, steps such as "300@0h 450@8h daily", or the name of a table in folder.
// The name is carbon or price.
func parseSeries(name, text, folder string) (s Series, err error) {
	if isNone(text) {
		return s, nil
	}
	if value, err := strconv.ParseFloat(text, 64); err == nil {
		return Series{Steps: []Step{{Value: value}}}, nil
	}
	if first, _, _ := strings.Cut(text, "@"); !isNumber(first) {
		if !filepath.IsAbs(text) {
			text = filepath.Join(folder, text)
		}
		return readSeries(text, name)
	}
	for item := range strings.FieldsSeq(text) {
		if strings.EqualFold(item, "daily") {
			s.Daily = true
			continue
		}
		value, from, _ := strings.Cut(item, "@")
		var step Step
		step.Value, err = strconv.ParseFloat(value, 64)
		if err != nil || step.From.parse(from) != nil {
			return s, fmt.Errorf("%q is not a value from a time on, such as 450@8h or 450@2024-03-01", item)
		}
		s.Steps = append(s.Steps, step)
	}
	return s, nil
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil
}

func (s Series) text() string {
	if len(s.Steps) == 1 && s.Steps[0].From == (Moment{}) && !s.Daily {
		return formatNumber(s.Steps[0].Value)
	}
	var items []string
	for _, step := range s.Steps {
		items = append(items, formatNumber(step.Value)+"@"+step.From.text())
	}
	if s.Daily {
		items = append(items, "daily")
	}
	return strings.Join(items, " ")
}

func (s Series) check() error {
	if len(s.Steps) > maxEntries {
		return fmt.Errorf("a series has at most %d steps", maxEntries)
	}
	for _, step := range s.Steps {
		switch {
		case !(math.Abs(step.Value) <= 1e12) || !isDuration(math.Abs(step.From.Seconds)):
			return fmt.Errorf("the step %g@%s is out of range", step.Value, step.From.text())
		case s.Daily && (step.From.Date != "" || step.From.Seconds < 0 || step.From.Seconds >= day):
			return fmt.Errorf("a daily series has times from 0h to below 24h, not %s", step.From.text())
		}
	}
	return nil
}

// place gives the steps' dates their seconds, and puts the steps in order.
func (s *Series) place(origin time.Time, zone *time.Location) error {
	s.Steps = slices.Clone(s.Steps)
	for i := range s.Steps {
		if err := s.Steps[i].From.place(origin, zone); err != nil {
			return err
		}
	}
	slices.SortStableFunc(s.Steps, func(a, b Step) int { return cmp.Compare(a.From.Seconds, b.From.Seconds) })
	return nil
}

// parse reads a date, or a time since the trace's origin.
func (m *Moment) parse(text string) error {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && isDuration(math.Abs(seconds)) {
		*m = Moment{Seconds: seconds}
		return nil
	}
	parsed, err := window.ParseMoment(text)
	switch {
	case err != nil:
		return err
	case parsed.String() == "":
		return errors.New("a time is missing")
	case parsed.IsDate():
		*m = Moment{Date: parsed.String()}
		return nil
	}
	*m = Moment{}
	m.Seconds, err = duration.Parse(text)
	return err
}

// text returns what parse reads, as one word.
func (m Moment) text() string {
	switch {
	case m.Date == "" && m.Seconds < 0:
		return formatNumber(m.Seconds)
	case m.Date == "":
		return duration.Format(m.Seconds)
	}
	if last := strings.LastIndexByte(m.Date, ' '); last >= 0 && strings.Contains(m.Date[last:], ":") {
		m.Date = m.Date[:last] + "T" + m.Date[last+1:]
	}
	return m.Date
}
