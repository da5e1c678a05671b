package policy_test

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/internal/plain"
	"github.com/trace/trace/replay/policy"
	"github.com/trace/trace/workload"
)

// countedPasses is a policy whose scheduler counts its passes, and may hide that it is plain.
type countedPasses struct {
	policy.Policy
	hidden bool
	passes int
}

type countingScheduler struct {
	replay.Scheduler
	replay.Screener
	passes *int
}

func (s countingScheduler) Pass(step replay.Step) {
	*s.passes++
	s.Scheduler.Pass(step)
}

func (c *countedPasses) NewScheduler(engine *replay.Engine) (replay.Scheduler, error) {
	made, err := c.Policy.NewScheduler(engine)
	if err != nil {
		return nil, err
	}
	counting := countingScheduler{made, made.(replay.Screener), &c.passes}
	if shown, ok := made.(plain.Scheduler); ok && !c.hidden {
		return struct {
			countingScheduler
			plain.Scheduler
		}{counting, shown}, nil
	}
	return counting, nil
}

// drawPlainJobs has ties of every kind, jobs that are too large or outrun their estimates, and a few deep queues.
func drawPlainJobs(random *rand.Rand, procs int) (jobs []workload.Job) {
	count := []int{10, 60, 60, 600}[random.IntN(4)]
	span, widest := 1+random.IntN(20*count), []int{2, procs/4 + 1, procs + 1}
	for id := range count {
		run := random.IntN(12) * []int{1, 5, 30}[random.IntN(3)]
		jobs = append(jobs, workload.Job{
			ID: int64(id), Submit: known(random.IntN(span) - 5), RunTime: known(run - random.IntN(30)/29),
			RequestedTime: known(run + random.IntN(2)*(random.IntN(10)-1)*10), Procs: known(1 + random.IntN(widest[random.IntN(3)])),
		})
	}
	return jobs
}

func TestThePlainLoopAgreesWithTheGeneralOne(t *testing.T) {
	t.Parallel()
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 2))
		procs := []int{1, 4, 16, 64, 200}[random.IntN(5)]
		options := replay.Options{
			Platform:  platform.Platform{Clusters: []platform.Cluster{{Procs: procs}}},
			EventTies: random.IntN(2) == 0, KillOverruns: random.IntN(2) == 0,
		}
		p, err := policy.Parse([]string{"easy", "easy", "easy", "fcfs", "sc", "sc:backfill=easy"}[random.IntN(6)])
		if err != nil {
			t.Fatal(err)
		}
		w, err := replay.Admit(workload.FromJobs(workload.Meta{}, drawPlainJobs(random, procs)), options, p)
		if err != nil {
			t.Fatal(err)
		}
		fused, general := &countedPasses{Policy: p}, &countedPasses{Policy: p, hidden: true}
		got, err := replay.Run(w, fused)
		if err != nil {
			t.Fatal(err)
		}
		want, err := replay.Run(w, general)
		if err != nil {
			t.Fatal(err)
		}
		if fused.passes != 0 || general.passes == 0 {
			t.Fatalf("seed %d: the scheduler made %d passes in the plain loop, and %d in the general one", seed, fused.passes, general.passes)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: the plain loop starts jobs at\n%v, and the general one at\n%v", seed, got.Start, want.Start)
		}
	}
}
