package policy_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/trace/trace/internal/scheduletest"
	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/workload"
)

// newCell draws a scenario on machines, and the same for the reference.
func newCell(seed uint64) (*scenario, *refCell) {
	s := &scenario{Rand: rand.New(rand.NewPCG(seed, 1)), keys: map[string]string{}}
	s.options.Seed = seed
	c := &refCell{keys: s.keys, turns: map[[2]int]int{}}
	for range 1 + s.IntN(3) {
		m := refMachine{[3]int{4 + s.IntN(7), 3 + s.IntN(10), s.IntN(2) * s.IntN(4)}, s.pick("a", "b")}
		count := 1 + s.IntN(3)
		c.machines = append(c.machines, slices.Repeat([]refMachine{m}, count)...)
		s.options.Platform.Machines = append(s.options.Platform.Machines, platform.MachineGroup{
			Count: count, Labels: map[string]string{"zone": m.zone},
			Capacity: scheduletest.Resources([3]float64{float64(m.capacity[0]), float64(m.capacity[1]), float64(m.capacity[2])}),
		})
	}
	s.drawMachineKeys()
	priorities, span := []int{3, 3, 40}[s.IntN(3)], 1+s.IntN(60)
	for job := range 5 + s.IntN(25) {
		task := refTask{job: job, user: s.IntN(3), priority: s.IntN(priorities), demand: [3]int{s.IntN(6), s.IntN(6), s.IntN(6) / 5}, zone: s.pick("", "", "", "a")}
		for submit, tasks := s.IntN(span), 1+s.IntN(2)*s.IntN(4); tasks > 0; tasks-- {
			task.submit, task.run, task.attempt = submit+s.IntN(3), s.IntN(30), s.IntN(5)/4
			c.tasks, s.jobs = append(c.tasks, new(task)), append(s.jobs, task.asJob())
		}
	}
	return s, c
}

func (s *scenario) drawMachineKeys() {
	k := s.keys
	k["order"], k["backfill"] = s.pick("fcfs", "sjf", "priority", "priority-turns", "drf"), s.pick("none", "greedy", "greedy")
	k["place"] = s.pick("ff", "round-robin", "least-allocated", "most-allocated", "free_cpu - cpu")
	s.sometimes(4, "max-per-machine", "1", "2")
	if s.sometimes(3, "gang", "true"); k["gang"] == "" {
		s.sometimes(5, "max-user-jobs", "2", "4")
	}
	if s.sometimes(2, "preempt", "true"); k["preempt"] != "" {
		s.sometimes(2, "resume", "true")
		s.sometimes(3, "production", "1", "20")
	}
}

func known(n int) workload.Optional[float64] { return workload.Known(float64(n)) }

func (t refTask) asJob() workload.Job {
	job := workload.Job{
		ID: int64(t.job), Attempt: workload.Known(int64(t.attempt)), User: "u" + strconv.Itoa(t.user), Priority: known(t.priority),
		Submit: known(t.submit), RunTime: known(t.run), Procs: known(t.demand[0]), RequestedMemory: known(t.demand[1]), GPUs: known(t.demand[2]),
	}
	if t.zone != "" {
		job.Constraints = "zone=" + t.zone
	}
	return job
}

func TestMachinesAgreeWithAPlainScan(t *testing.T) {
	t.Parallel()
	evictions := 0
	for seed := range uint64(600) {
		s, want := newCell(seed)
		got, err := replayed(s.policy(), s.options, workload.Meta{}, s.jobs)
		if err != nil {
			t.Fatalf("seed %d, %s: %v", seed, s, err)
		}
		want.replay()
		pieces := make([][][3]int, len(s.jobs))
		for row, run := range got.Runs() {
			pieces[row] = append(pieces[row], [3]int{int(run.Start / schedule.Second), int(run.End / schedule.Second), int(run.Placement[0].Cluster)})
		}
		for row, task := range want.tasks {
			if !slices.Equal(pieces[row], task.pieces) {
				t.Fatalf("seed %d, %s: row %d ran as %v, want %+v", seed, s, row, pieces[row], *task)
			}
		}
		evictions += len(got.Pieces)
	}
	if evictions < 100 {
		t.Errorf("only %d tasks were evicted, which tests too little", evictions)
	}
}

// TestEveryCombinationOnMachinesIsValid adds what the reference leaves out: samples, the other scores
// and orders, gangs of unlike tasks, and more machines than fit in a word.
func TestEveryCombinationOnMachinesIsValid(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1000) {
		s, _ := newCell(seed)
		s.keys["order"] = s.pick("quota", "fair", "drr", "xfactor", "saf", "wfp3", "fairshare", "multifactor", "priority-turns", "qlearn", "anomaly", "classes")
		s.keys["place"] = s.pick("random", "balanced", "least-allocated+balanced", "binpack", "spread", "least-stranded", "opportunity-cost")
		if s.keys["place"] != "random" {
			s.keys["sample"] = s.pick("all", "1", "3", "20", "50%", "log2", "adaptive")
		}
		if s.keys["order"] == "quota" {
			s.sometimes(2, "user-floor", "0.25")
		}
		if s.keys["preempt"] != "" {
			s.sometimes(2, "preempt-sample", "1", "3")
		}
		if s.options.EventTies = s.IntN(3) == 0; s.IntN(4) == 0 {
			s.options.Platform.Machines[0].Count = 70
		}
		for i := range s.jobs {
			s.jobs[i].Procs.Value += float64(s.IntN(2)) * 0.1
			s.jobs[i].RequestedTime = workload.Known(float64(s.IntN(2) * 40))
		}
		if _, err := replayed(s.policy(), s.options, workload.Meta{}, s.jobs); err != nil {
			t.Fatalf("seed %d, %s: %v", seed, s, err)
		}
	}
}
