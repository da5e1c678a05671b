package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy"
	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/workload"
)

func onPlatform(t *testing.T, text string) replay.Options {
	t.Helper()
	on, err := platform.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return replay.Options{Platform: on}
}

func task(id int64, workflow string, submit, run float64, parents ...int64) workload.Job {
	return workload.Job{ID: id, Workflow: workflow, Submit: workload.Known(submit), RunTime: workload.Known(run), Procs: workload.Known(1.0), DependsOn: parents}
}

// tenTasks is the example of Topcuoglu, Hariri and Wu (2002), with a byte for each second of a transfer.
func tenTasks() (jobs []workload.Job) {
	for i, costs := range [][3]float64{{14, 16, 9}, {13, 19, 18}, {11, 13, 19}, {13, 8, 17}, {12, 13, 10}, {13, 16, 9}, {7, 15, 11}, {5, 11, 14}, {18, 12, 20}, {21, 7, 16}} {
		jobs = append(jobs, task(int64(i+1), "example", 0, (costs[0]+costs[1]+costs[2])/3))
		jobs[i].CostTable = fmt.Sprint(costs)
	}
	for _, edge := range [][3]int64{
		{1, 2, 18}, {1, 3, 12}, {1, 4, 9}, {1, 5, 11}, {1, 6, 14}, {2, 8, 19}, {2, 9, 16}, {3, 7, 23},
		{4, 8, 27}, {4, 9, 23}, {5, 9, 13}, {6, 8, 15}, {7, 10, 17}, {8, 10, 11}, {9, 10, 13},
	} {
		child := &jobs[edge[1]-1]
		child.DependsOn, child.ParentBytes = append(child.DependsOn, edge[0]), append(child.ParentBytes, edge[2])
	}
	return jobs
}

func TestThePublishedExampleOfTenTasks(t *testing.T) {
	options := onPlatform(t, "3x1")
	options.Bandwidth = 1
	for name, want := range map[string]schedule.Time{"heft": 80, "cpop": 86} {
		if got := slices.Max(replayTasks(t, options, tenTasks(), name).End); got != want*schedule.Second {
			t.Errorf("%s takes %g s, want %d", name, got.Seconds(), want)
		}
	}
}

func TestCPOPSpreadsCriticalPathsOverLikeClusters(t *testing.T) {
	options := onPlatform(t, "3x1")
	options.Dependencies = schedule.KeepDependencies
	jobs := []workload.Job{task(1, "u", 0, 10), task(2, "u", 0, 10, 1), task(3, "v", 0, 10), task(4, "v", 0, 10, 3), task(5, "w", 2, 10), task(6, "w", 2, 10, 5)}
	starts{"cpop": {0, 10, 0, 10, 2, 12}}.check(t, options, jobs)
}

func TestPlannersByHand(t *testing.T) {
	// Tasks 3 and 4 wait for the long task 1, which leaves a gap that maxmin has closed before it comes to task 5.
	gap := []workload.Job{task(1, "w", 0, 10), task(2, "w", 0, 1), task(3, "w", 0, 9, 1), task(4, "w", 0, 8, 1), task(5, "w", 0, 3, 2)}
	// The second workflow is planned around the first, whose tasks keep their places.
	late := []workload.Job{task(1, "v", 0, 10), task(2, "v", 0, 5, 1), task(3, "v", 0, 5, 1), task(4, "w", 2, 20), task(5, "w", 2, 8)}
	for _, c := range []struct {
		jobs []workload.Job
		want starts
	}{
		{gap, starts{"heft": {0, 0, 10, 10, 1}, "minmin": {0, 0, 10, 10, 1}, "maxmin": {0, 0, 10, 10, 18}}},
		{late, starts{"heft": {0, 10, 10, 15, 2}, "minmin": {0, 10, 10, 15, 15}}},
	} {
		for _, clusters := range []string{"2", "2x1"} {
			options := onPlatform(t, clusters)
			options.Dependencies = schedule.KeepDependencies
			c.want.check(t, options, c.jobs)
		}
	}
}

func TestAPlannerTakesNoOtherKey(t *testing.T) {
	p, err := policy.Parse("heft:order=sjf")
	if err == nil {
		_, err = p.Describe(platform.Platform{})
	}
	if err == nil || !strings.Contains(err.Error(), "order does not apply to a planner") {
		t.Errorf("got the error %v", err)
	}
}
