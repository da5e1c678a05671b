package policy_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy"
	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/replay/verify"
	"github.com/trace/trace/workload"
)

// randomWorkflows returns tasks that wait only for earlier rows of their own workflow.
func randomWorkflows(random *rand.Rand, places int) (jobs []workload.Job) {
	tabled := random.IntN(4) == 0
	for w := range 1 + random.IntN(4) {
		submit, stage := random.IntN(3)*random.IntN(60), 0
		for id := range int64(1 + random.IntN(25)) {
			job := workload.Job{
				ID: 100*int64(w) + id, Workflow: "w" + strconv.Itoa(w), Stage: strconv.Itoa(stage), User: "u" + strconv.Itoa(w%2),
				Submit: known(submit), RunTime: known(random.IntN(30)), Procs: known(1 + random.IntN(2)*random.IntN(3)),
				ThinkTime: known(random.IntN(2) * random.IntN(5)), Priority: known(random.IntN(3)),
			}
			job.RequestedTime = known(int(job.RunTime.Value) + random.IntN(2)*20)
			for range min(int(id), random.IntN(3)) {
				job.DependsOn = append(job.DependsOn, job.ID-1-random.Int64N(id))
				job.ParentBytes = append(job.ParentBytes, random.Int64N(100))
			}
			if stage > 0 && random.IntN(3) == 0 {
				job.AfterStages, job.StageBytes = strconv.Itoa(random.IntN(stage))+" "+strconv.Itoa(stage-1), known(random.IntN(100))
			}
			for range places {
				if tabled && job.RunTime.Value > 0 {
					job.CostTable += strconv.Itoa(int(job.RunTime.Value)+random.IntN(10)) + " "
				}
			}
			switch random.IntN(60) {
			case 0:
				job.Procs = known(1000)
			case 1:
				job.RunTime, job.CostTable = workload.Optional[float64]{}, ""
			}
			jobs = append(jobs, job)
			stage += random.IntN(2)
		}
	}
	return jobs
}

// leastMakespan returns the larger of the critical path and the work over the capacity, for the
// tasks that ran. It tries every pair of them.
func leastMakespan(jobs []workload.Job, s *schedule.Schedule, capacity float64) float64 {
	ends, work := make([]float64, len(jobs)), 0.0
	for row, job := range jobs {
		if !s.Outcome(row).Ran() {
			continue
		}
		for other, parent := range jobs[:row] {
			inStage := job.AfterStages != "" && slices.Contains(strings.Fields(job.AfterStages), parent.Stage)
			if parent.Workflow == job.Workflow && (inStage || slices.Contains(job.DependsOn, parent.ID)) {
				ends[row] = max(ends[row], ends[other])
			}
		}
		ends[row] += job.RunTime.Value
		work += job.RunTime.Value * job.Procs.Value
	}
	return max(slices.Max(ends), work/capacity)
}

func replayTasks(t *testing.T, options replay.Options, jobs []workload.Job, text string) *schedule.Schedule {
	t.Helper()
	p, err := policy.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	w, err := replay.Admit(workload.FromJobs(workload.Meta{KeepDependencies: true}, jobs), options, p)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	s, err := replay.Run(w, p)
	if err == nil {
		err = verify.Schedule(s).Err()
	}
	if err != nil {
		t.Fatalf("seed %d: %v", options.Seed, err)
	}
	return s
}

func TestNoWorkflowEndsBeforeItsLowerBound(t *testing.T) {
	machines := platform.Platform{Machines: []platform.MachineGroup{{Count: 3, Capacity: platform.Resources{platform.CPU: platform.AmountOf(3)}}}}
	clusters := platform.Platform{Clusters: []platform.Cluster{{Procs: 3}, {Procs: 2}, {Procs: 4}}}
	for _, on := range []struct {
		platform platform.Platform
		policies []string
	}{
		{clusters, []string{"fcfs", "easy", "conservative", "fpfs", "sjf", "ls", "lq", "koala", "slurm", "maui", "torque", "plan", "qlearn", "easy:limit=1", "heft", "cpop", "minmin", "maxmin"}},
		{machines, []string{"fcfs", "kubernetes", "borg", "borg:resume=true", "yarn", "heft", "cpop", "minmin", "maxmin"}},
	} {
		for seed := range uint64(60) {
			random := rand.New(rand.NewPCG(seed, 1))
			jobs := randomWorkflows(random, 3)
			options := replay.Options{Platform: on.platform, Seed: seed, Bandwidth: float64(random.IntN(3) * 3), EventTies: seed%4 == 0}
			for _, text := range on.policies {
				s := replayTasks(t, options, jobs, text)
				if s.Rules().Prefetch && slices.ContainsFunc(s.TransferTime, func(t schedule.Time) bool { return t > 0 }) {
					t.Fatalf("seed %d, %s: a planned task held its processors while it waited for data", seed, text)
				}
				makespan := max(0, slices.Max(s.End)-slices.Min(s.Jobs.Submit)).Seconds()
				if least := leastMakespan(jobs, s, 9); makespan < least {
					t.Fatalf("seed %d, %s: the makespan of %g s is below %g", seed, text, makespan, least)
				}
			}
		}
	}
}
