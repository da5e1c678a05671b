package export

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/trace/trace/internal/rows"
	"github.com/trace/trace/workload"
)

// A loss is something about a job that a format cannot hold, and that changes a replay.
type loss struct {
	extensions []string
	affects    func(*workload.Job) bool
	message    string
}

// lossColumns are all that a loss may look at.
var lossColumns = []workload.Column{
	workload.Submit, workload.RunTime, workload.RequestedTime, workload.Procs, workload.RequestedProcs, workload.Components,
	workload.Censored, workload.DependsOn,
}

var losses = []loss{
	{[]string{".json"}, func(j *workload.Job) bool { return !fitsBatsim(j) },
		"are left out: a Batsim job needs a submit time, a run time and a size"},
	{[]string{".json"}, func(j *workload.Job) bool { return fitsBatsim(j) && j.RunTime.Value == 0 },
		"take a microsecond and not 0 s, which Batsim refuses"},
	{[]string{".json"}, func(j *workload.Job) bool {
		return j.RequestedTime.Value > 0 && j.RunTime.Value > j.RequestedTime.Value
	},
		"ran past their requested time, at which Batsim will kill them"},
	{[]string{".swf", ".json"}, func(j *workload.Job) bool { return len(j.Components) > 1 },
		"lose their components: the format has only the total size"},
	{[]string{".swf", ".json"}, func(j *workload.Job) bool { return j.Censored != "" },
		"are censored, and the format cannot say so: the part that was seen becomes their run time"},
	{[]string{".swf", ".json"}, func(j *workload.Job) bool { return isFraction(j.Procs.Value) || isFraction(j.RequestedProcs.Value) },
		"have their size rounded up to whole processors"},
	{[]string{".swf"}, func(j *workload.Job) bool { return len(j.DependsOn) > 1 },
		"depend on several jobs, and standard SWF names only the first"},
}

func isFraction(x float64) bool { return x != math.Trunc(x) }

// watch returns source with a count of what the format of that extension loses.
func watch(source workload.Source, extension string) *watched {
	w := &watched{Source: source}
	for _, l := range losses {
		if slices.Contains(l.extensions, extension) {
			w.losses = append(w.losses, l)
		}
	}
	w.counts = make([]int, len(w.losses))
	return w
}

func (w *watched) warnings(path string) []string {
	var warnings []string
	for i, l := range w.losses {
		if w.counts[i] > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %d of %d jobs %s", path, w.counts[i], w.jobs, l.message))
		}
	}
	return warnings
}

// A watched source counts the jobs that each loss affects.
type watched struct {
	workload.Source
	losses []loss
	counts []int
	jobs   int
}

func (w *watched) Batches(columns ...workload.Column) iter.Seq2[*workload.Batch, error] {
	return w.counting(w.Source.Batches(w.with(columns)...))
}

// Scan serves [workload.Scan].
func (w *watched) Scan(columns ...workload.Column) iter.Seq2[*workload.Batch, error] {
	return w.counting(workload.Scan(w.Source, w.with(columns)...))
}

// with adds the columns that the losses depend on. No columns stands for all.
func (w *watched) with(columns []workload.Column) []workload.Column {
	if len(columns) == 0 || len(w.losses) == 0 {
		return columns
	}
	return slices.Concat(columns, lossColumns)
}

func (w *watched) counting(batches iter.Seq2[*workload.Batch, error]) iter.Seq2[*workload.Batch, error] {
	return func(yield func(*workload.Batch, error) bool) {
		for batch, err := range batches {
			if err == nil && len(w.losses) > 0 {
				w.count(batch)
			}
			if !yield(batch, err) {
				return
			}
		}
	}
}

func (w *watched) count(batch *workload.Batch) {
	for job := range rows.Of(batch, lossColumns) {
		for i := range w.losses {
			if w.losses[i].affects(job) {
				w.counts[i]++
			}
		}
	}
	w.jobs += batch.Len()
}
