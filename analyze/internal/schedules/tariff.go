package schedules

import (
	"math"
	"sort"
	"time"

	"github.com/trace/trace/internal/window"
	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay/schedule"
)

// A tariff is a series of carbon or price, ready to be integrated.
type tariff struct {
	from            []schedule.Time
	value, integral []float64 // the integral is that up to from, in value × seconds
}

// newTariff returns nil for a series without steps.
func newTariff(series platform.Series, s *schedule.Schedule, over span) *tariff {
	steps := series.Steps
	if len(steps) == 0 {
		return nil
	}
	if series.Daily {
		steps = everyDay(steps, s, over)
	}
	t := &tariff{from: []schedule.Time{over.from}, value: []float64{steps[0].Value}, integral: []float64{0}}
	for _, step := range steps {
		last, from := len(t.from)-1, max(schedule.TimeOf(step.From.Seconds), over.from)
		t.integral = append(t.integral, t.integral[last]+t.value[last]*(from-t.from[last]).Seconds())
		t.from, t.value = append(t.from, from), append(t.value, step.Value)
	}
	return t
}

// everyDay repeats steps on the site's clocks. A trace without a date is taken to begin at midnight.
func everyDay(daily []platform.Step, s *schedule.Schedule, over span) (steps []platform.Step) {
	zone, err := time.LoadLocation(s.TimeZone)
	if err != nil || s.Origin.IsZero() {
		zone = time.UTC
	}
	year, month, day := window.After(s.Origin, over.from.Seconds(), zone).Date()
	for i := -1; i <= int((over.to-over.from).Seconds()/86400)+2; i++ {
		midnight := time.Date(year, month, day+i, 0, 0, 0, 0, time.UTC)
		for _, step := range daily {
			at := window.FirstShown(midnight.Add(time.Duration(step.From.Seconds*float64(time.Second))), zone)
			steps = append(steps, platform.Step{From: platform.Moment{Seconds: window.Since(s.Origin, at)}, Value: step.Value})
		}
	}
	return steps
}

// over returns the integral from one time to another, or NaN if there is no series.
func (t *tariff) over(from, to schedule.Time) float64 {
	if t == nil {
		return math.NaN()
	}
	upTo := func(at schedule.Time) float64 {
		i := sort.Search(len(t.from), func(i int) bool { return t.from[i] > at }) - 1
		return t.integral[i] + t.value[i]*(at-t.from[i]).Seconds()
	}
	return upTo(to) - upTo(from)
}

// uncovered warns of a series that is for other times than the replay's. It covers those from its first
// step until its last has lasted as long as any other.
func uncovered(name string, series platform.Series, s *schedule.Schedule) string {
	steps := series.Steps
	if len(steps) < 2 || series.Daily {
		return ""
	}
	longest := 0.0
	for i := range steps[1:] {
		longest = max(longest, steps[i+1].From.Seconds-steps[i].From.Seconds)
	}
	over := energySpan(s)
	from, to := over.from.Seconds(), over.to.Seconds()
	covered := min(to, steps[len(steps)-1].From.Seconds+longest) - max(from, steps[0].From.Seconds)
	outside := 1 - max(0, covered)/(to-from)
	return textIf(outside > 0.05, "over 5% of the replay's time lies before or after the series of "+name+", and gets its first or last value")
}

func addTariffWarnings(warnings *sentences, runs []comparedRun) {
	for _, r := range runs {
		if hasPower(r.s) {
			power := r.s.Platform.Site.Power
			warnings.addOnce(uncovered("carbon", power.Carbon, r.s))
			warnings.addOnce(uncovered("price", power.Price, r.s))
		}
	}
}
