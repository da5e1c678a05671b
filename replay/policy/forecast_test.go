package policy_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay"
	"github.com/trace/trace/workload"
)

// The queues here are too deep for the reference. A limit that no job reaches makes the broker plan
// each of them anew for every arrival.
func TestAForecastThatIsKeptEqualsANewOne(t *testing.T) {
	t.Parallel()
	options := replay.Options{Platform: platform.Platform{Clusters: []platform.Cluster{{Procs: 16}, {Procs: 12}}}}
	for seed := range uint64(12) {
		random := rand.New(rand.NewPCG(seed, 4))
		var jobs []workload.Job
		for id := range 400 {
			run := 1 + random.IntN(100)
			jobs = append(jobs, workload.Job{
				ID: int64(id), User: "ann", Submit: known(id + random.IntN(3)), RunTime: known(run),
				RequestedTime: known(run + random.IntN(100)), Procs: known(1 + random.IntN(16)),
			})
		}
		policy := []string{"broker:route=earliest-start", "broker:route=earliest-start:backfill=easy"}[seed%3/2]
		kept, err := replayed(policy, options, workload.Meta{}, jobs)
		if err != nil {
			t.Fatal(err)
		}
		anew, err := replayed(policy+":max-user-jobs=1000", options, workload.Meta{}, jobs)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(kept.WaitedIn, anew.WaitedIn) {
			t.Errorf("seed %d, %s: the jobs go to\n%v, want\n%v", seed, policy, kept.WaitedIn, anew.WaitedIn)
		}
	}
}
