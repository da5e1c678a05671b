package policy

import (
	"slices"

	"github.com/trace/trace/replay/internal/plain"
	"github.com/trace/trace/replay/policy/internal/batch"
)

// plainSettings are all that the engine's plain loop follows. Any other setting needs the scheduler.
var plainSettings = []string{
	"queues=global", "order=fcfs", "backfill=none", "backfill=easy", "estimate=user",
	"merge=true", "request=unordered", "request=total", "place=wf", "split=fixed",
}

// hasPlainKeys tells nothing of a config that was changed after its keys were resolved, as a portfolio's trials are.
func (c *config) hasPlainKeys() bool {
	for _, key := range c.resolved {
		if !slices.Contains(plainSettings, key.Name+"="+key.Value) {
			return false
		}
	}
	return true
}

// A plainScheduler lets the engine do without it, where the platform and the jobs allow.
type plainScheduler struct {
	*batch.Scheduler
	policy plain.Policy
}

func (s plainScheduler) Plain() plain.Policy { return s.policy }
