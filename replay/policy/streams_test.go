package policy_test

import (
	"slices"
	"testing"

	"github.com/trace/trace/workload"
)

// On four processors, topologies of 3, 3, 2 and 1 tasks arrive together, and each runs for 10 s.
func TestATopologyPassesThoseThatDoNotFit(t *testing.T) {
	var jobs []workload.Job
	for topology, tasks := range []int{3, 3, 2, 1} {
		for task := range tasks {
			job := workload.Job{
				ID: int64(len(jobs)), Workflow: string(rune('a' + topology)), Submit: workload.Known(0.0), RunTime: workload.Known(10.0), Procs: workload.Known(1.0),
			}
			if task > 0 {
				job.DependsOn, job.ParentBytes = []int64{job.ID - 1}, []int64{100}
			}
			jobs = append(jobs, job)
		}
	}
	s, err := replayed("rstorm", clustersOf("2x2"), workload.Meta{KeepDependencies: true}, jobs)
	if err != nil {
		t.Fatal(err)
	}
	if got, want := startSeconds(s), []float64{0, 0, 0, 10, 10, 10, 20, 20, 0}; !slices.Equal(got, want) {
		t.Errorf("the tasks start at %v, want %v", got, want)
	}
}
