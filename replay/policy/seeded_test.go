package policy_test

import (
	"math/rand/v2"
	"testing"

	"github.com/trace/trace/workload"
)

// A failed attempt uses up random numbers, so what a seed gives depends on how many a pass makes. The sums
// are those of the first release, which made every attempt. Here tasks often end together and thousands wait.
func TestASeedKeepsItsScheduleOnAnOverloadedCell(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 3))
	var tasks []refTask
	for i := range 5000 {
		job := i / 20
		tasks = append(tasks, refTask{
			job: job, user: job % 7, priority: job % 10, submit: job, run: 10 + random.IntN(300),
			demand: [3]int{1 << random.IntN(3), 1 + random.IntN(4000)},
		})
	}
	type sums struct{ starts, machines int }
	for policy, want := range map[string]sums{
		"kubernetes":                            {1945882, 497221},
		"kubernetes:max-per-machine=1":          {1981192, 513399},
		"kubernetes:preempt=false":              {1397500, 371550},
		"kubernetes:sample=3:preempt-sample=20": {1965448, 509853},
		"borg":                                  {1933356, 493971},
	} {
		s, err := replayed(policy, machinesOf(150, 16, 20_000), workload.Meta{}, jobsOf(tasks...))
		if err != nil {
			t.Fatal(err)
		}
		var got sums
		for _, run := range s.Runs() {
			got.starts += int(run.Start.Seconds())
			got.machines += int(run.Placement[0].Cluster)
		}
		if got != want {
			t.Errorf("%s: the sums over all runs are %+v, want %+v", policy, got, want)
		}
	}
}
