package schedules

import (
	"math"
	"slices"

	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/table"
)

// A comparedRun is one row of the summary.
type comparedRun struct {
	s *schedule.Schedule
	Metrics
	percentiles []float64 // of usualPercentiles, in the summary only
	energy      energyUse // in the summary only
	comparable  bool      // it rejected only jobs that every policy at its load rejected
}

// Compare returns the table "summary".
func Compare(schedules []*schedule.Schedule) *table.Table {
	return summaryTable(compareRuns(schedules))
}

func summaryTable(runs []comparedRun) *table.Table {
	for i := range runs {
		s := runs[i].s
		runs[i].percentiles = percentilesOf(s, measuredRows(s), usualPercentiles)
		runs[i].energy = energyOf(s)[0]
	}
	t := table.From("summary", "Policies compared", runs, summaryFieldsOf(runs)...)
	t.Notes, t.Warnings = summaryNotes(runs), replayWarnings(runs)
	return t
}

func compareRuns(schedules []*schedule.Schedule) []comparedRun {
	runs := make([]comparedRun, len(schedules))
	for i, s := range schedules {
		runs[i] = comparedRun{s: s, Metrics: Measure(s)}
		runs[i].comparable = runs[i].Rejected == 0 || !slices.ContainsFunc(schedules, func(other *schedule.Schedule) bool {
			return other != s && sameInput(s, other) && rejectsMore(s, other)
		})
	}
	return runs
}

func sameInput(a, b *schedule.Schedule) bool {
	return a.Load == b.Load && a.Trace == b.Trace && a.Jobs.Len() == b.Jobs.Len()
}

// rejectsMore reports whether s rejected a job that other ran.
func rejectsMore(s, other *schedule.Schedule) bool {
	for row := range s.Reason {
		if s.Outcome(row) == schedule.Rejected && other.Outcome(row).Ran() {
			return true
		}
	}
	return false
}

// runFields returns the columns that tell schedules apart: policy, and load if one was asked for.
func runFields[R any](rows []R, of func(R) *schedule.Schedule) []table.Field[R] {
	fields := []table.Field[R]{table.TextField("policy", func(r R) string { return of(r).Policy })}
	if slices.ContainsFunc(rows, func(r R) bool { return of(r).Load > 0 }) {
		fields = append(fields, table.NumberField("load", "", func(r R) float64 {
			if of(r).Load == 0 {
				return math.NaN()
			}
			return of(r).Load
		}))
	}
	return fields
}

func summaryFieldsOf(runs []comparedRun) []table.Field[comparedRun] {
	type run = comparedRun
	fields := append(runFields(runs, func(r run) *schedule.Schedule { return r.s }),
		table.IntegerField("jobs", func(r run) int { return r.Jobs }),
		table.IntegerField("completed", func(r run) int { return r.Completed }),
		table.IntegerField("killed", func(r run) int { return r.Killed }),
		table.IntegerField("rejected", func(r run) int { return r.Rejected }),
		table.IntegerField("excluded", func(r run) int { return r.Excluded }),
		table.IntegerField("measured", func(r run) int { return r.Measured }),
		table.IntegerField("coallocated", func(r run) int { return r.Coallocated }),
		table.NumberField("mean_wait", "s", func(r run) float64 { return r.MeanWait }),
		table.NumberField("mean_wait_ci95", "s", func(r run) float64 { return r.MeanWaitCI95 }),
	)
	if slices.ContainsFunc(runs, func(r run) bool { return !math.IsNaN(r.RecordedMeanWait) }) {
		fields = append(fields, table.NumberField("recorded_mean_wait", "s", func(r run) float64 { return r.RecordedMeanWait }))
	}
	fields = append(fields,
		table.NumberField("max_wait", "s", func(r run) float64 { return r.MaxWait }),
		table.NumberField("mean_response", "s", func(r run) float64 { return r.MeanResponse }),
		table.NumberField("mean_response_ci95", "s", func(r run) float64 { return r.MeanResponseCI95 }),
		table.NumberField("mean_bounded_slowdown", "", func(r run) float64 { return r.MeanBoundedSlowdown }),
		table.NumberField("mean_bounded_slowdown_ci95", "", func(r run) float64 { return r.MeanBoundedSlowdownCI95 }),
		table.NumberField("gross_utilization", "", func(r run) float64 { return r.GrossUtilization }),
		table.NumberField("net_utilization", "", func(r run) float64 { return r.NetUtilization }),
		table.NumberField("offered_load", "", func(r run) float64 { return r.OfferedLoad }),
		table.BooleanField("saturated", func(r run) bool { return r.Saturated }),
		table.BooleanField("comparable", func(r run) bool { return r.comparable }),
		table.NumberField("rejected_work_fraction", "", func(r run) float64 { return r.RejectedWorkFraction }),
		table.NumberField("makespan", "s", func(r run) float64 { return r.Makespan }),
	)
	if slices.ContainsFunc(runs, func(r run) bool { return onMachines(r.s) || r.Evictions > 0 || r.LostWork > 0 }) {
		fields = append(fields,
			table.IntegerField("evictions", func(r run) int { return r.Evictions }),
			table.NumberField("lost_work", "CPU s", func(r run) float64 { return r.LostWork }),
		)
	}
	fields = append(fields, table.NumberField("final_backlog", "", func(r run) float64 { return r.FinalBacklog }))
	return slices.Concat(fields, percentileFields(func(r run) []float64 { return r.percentiles }), predictionFields(runs), feedbackFields(runs),
		energyFields(runs, func(r run) energyUse { return r.energy }), workflowFields(runs), frameworkFields(runs), sharingFields(runs))
}
