package schedules

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/stats"
	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/table"
)

// A percentile is a column such as p95_wait.
type percentile struct {
	name    string
	measure int // in delayMeasures
	p       float64
}

// usualPercentiles are the columns of the summary and of the tables by class.
var usualPercentiles = []percentile{
	{"median_wait", waitMeasure, 0.5}, {"p95_wait", waitMeasure, 0.95}, {"p99_wait", waitMeasure, 0.99},
	{"median_response", responseMeasure, 0.5}, {"p95_response", responseMeasure, 0.95}, {"p99_response", responseMeasure, 0.99},
	{"median_bounded_slowdown", slowdownMeasure, 0.5}, {"p95_bounded_slowdown", slowdownMeasure, 0.95}, {"p99_bounded_slowdown", slowdownMeasure, 0.99},
}

var percentileName = lazy.Regexp(`^(?:median|p(100|\d\d?(?:\.\d{1,6})?))_(\w+)$`)

func parsePercentile(name string) (percentile, error) {
	match := percentileName().FindStringSubmatch(name)
	if match == nil {
		return percentile{}, fmt.Errorf("%q is no percentile such as median_wait, p90_response or p99.9_bounded_slowdown", name)
	}
	measure, err := measureNamed(match[2])
	if match[1] == "" {
		return percentile{name, measure, 0.5}, err
	}
	p, _ := strconv.ParseFloat(match[1]+"e-2", 64) // the pattern admits only numbers
	return percentile{name, measure, p}, err
}

// PercentileUnit returns the unit of a percentile, and whether name is one.
func PercentileUnit(name string) (unit string, ok bool) {
	p, err := parsePercentile(name)
	if err != nil {
		return "", false
	}
	return delayMeasures[p.measure].unit, true
}

// Percentiles returns the named percentiles of a schedule's measured jobs.
func Percentiles(s *schedule.Schedule, names []string) ([]float64, error) {
	var wanted []percentile
	for _, name := range names {
		p, err := parsePercentile(name)
		if err != nil {
			return nil, err
		}
		wanted = append(wanted, p)
	}
	return percentilesOf(s, measuredRows(s), wanted), nil
}

func measuredRows(s *schedule.Schedule) []int32 {
	rows := make([]int32, 0, len(s.Start))
	for row := range s.Start {
		if s.Measured(row) {
			rows = append(rows, int32(row))
		}
	}
	return rows
}

// byMeasure holds numbers for each of delayMeasures.
type byMeasure [len(delayMeasures)][]float64

// manyJobs is where streaming starts to pay for its fixed cost. A table can have 100,000 small classes.
const manyJobs = 2000

func percentilesOf(s *schedule.Schedule, rows []int32, wanted []percentile) []float64 {
	var ps byMeasure
	for _, w := range wanted {
		ps[w.measure] = append(ps[w.measure], w.p)
	}
	quantiles := storedQuantiles
	if len(rows) >= manyJobs {
		quantiles = streamedQuantiles
	}
	found := quantiles(newDelayReader(s), rows, ps)
	values := make([]float64, len(wanted))
	for i, w := range wanted {
		values[i] = found[w.measure][slices.Index(ps[w.measure], w.p)] / delayMeasures[w.measure].scale
	}
	return values
}

func storedQuantiles(jobs *delayReader, rows []int32, ps byMeasure) (found byMeasure) {
	for measure := range found {
		found[measure] = stats.Quantiles(jobs.values(rows, measure), ps[measure]...)
	}
	return found
}

// streamedQuantiles works each job's delays out twice, which costs less than to store and reorder them.
func streamedQuantiles(jobs *delayReader, rows []int32, ps byMeasure) byMeasure {
	var waits, responses, slowdowns stats.Selector
	for _, row := range rows {
		wait, response, slowdown := jobs.at(int(row))
		waits.Count(wait)
		responses.Count(response)
		slowdowns.Count(slowdown)
	}
	waits.Choose(ps[waitMeasure]...)
	responses.Choose(ps[responseMeasure]...)
	slowdowns.Choose(ps[slowdownMeasure]...)
	for _, row := range rows {
		wait, response, slowdown := jobs.at(int(row))
		waits.Collect(wait)
		responses.Collect(response)
		slowdowns.Collect(slowdown)
	}
	return byMeasure{waits.Quantiles(), responses.Quantiles(), slowdowns.Quantiles()}
}

// percentileFields returns a column for each of usualPercentiles.
func percentileFields[R any](of func(R) []float64) []table.Field[R] {
	var fields []table.Field[R]
	for i, p := range usualPercentiles {
		fields = append(fields, table.NumberField(p.name, delayMeasures[p.measure].unit, func(r R) float64 { return of(r)[i] }))
	}
	return fields
}

// DelayBoxes returns the quantiles of a delay that a box plot shows, with a row for each schedule.
func DelayBoxes(schedules []*schedule.Schedule, name string) (*table.Table, error) {
	measure, err := measureNamed(name)
	if err != nil {
		return nil, err
	}
	type box struct {
		inSchedule
		stats.Moments
		quantiles []float64
	}
	boxOf := func(s *schedule.Schedule) []box {
		values := delaysOf(s, measure)
		return []box{{inSchedule{s}, stats.MomentsOf(values), stats.Quantiles(values, 0, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99, 1)}}
	}
	unit := delayMeasures[measure].unit
	fields := []table.Field[box]{table.IntegerField("jobs", box.N), table.NumberField("mean", unit, box.Mean)}
	for i, column := range []string{"min", "p5", "p25", "median", "p75", "p95", "p99", "max"} {
		fields = append(fields, table.NumberField(column, unit, func(b box) float64 { return b.quantiles[i] }))
	}
	t := detailOf(schedules, boxOf, fields...)
	t.Name, t.Title = name+"_boxes", "Quantiles over measured jobs"
	return t, nil
}
