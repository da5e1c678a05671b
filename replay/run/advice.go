package run

import (
	"fmt"
	"time"

	"github.com/trace/trace/internal/prose"
	"github.com/trace/trace/replay/policy"
)

// slowAfter is how long replays run before [Options.Advise] is called.
const slowAfter = 5 * time.Second

// advice is for a user who has waited that long, with so many jobs replayed.
func (s *Setup) advice(done, total int64) string {
	text := fmt.Sprintf("%d of %d jobs are replayed", done, total)
	if done > 0 {
		text += fmt.Sprintf("; at this rate the rest takes %s, and longer if the queue grows", prose.Time(slowAfter.Seconds()*float64(total-done)/float64(done)))
	}
	for _, p := range s.Policies {
		if quicker := s.quickerThan(p); quicker != "" {
			return text + "\n" + quicker
		}
	}
	return text
}

// quickerThan says why a policy is slow by its nature, and what is not. It returns "" for other policies.
func (s *Setup) quickerThan(p policy.Policy) string {
	keys := s.settings(p)
	switch {
	case keys.Key("search") != "":
		return fmt.Sprintf("%s keeps and searches a plan of every waiting job, which is slow on deep queues; conservative:depth=100 plans only the first 100", p)
	case keys.Key("backfill") == "conservative" && keys.Key("depth") == "" && keys.Key("tests") == "":
		return fmt.Sprintf("%s replans every waiting job whenever one ends, which is slow on deep queues; %[1]s:depth=100 plans only the first 100", p)
	case keys.Key("route") == "earliest-start":
		return fmt.Sprintf("%s plans whole queues again and again, which is slow on deep ones; route=least-loaded plans none", p)
	case keys.Key("timeshare") != "" && keys.Key("quantum") != "":
		return fmt.Sprintf("%s switches jobs as often as every %s; for jobs that run for hours, set a longer quantum, as in %[1]s:quantum=10m", p, keys.Key("quantum"))
	case keys.Key("sample") == "all":
		return fmt.Sprintf("%s scores every machine that a task fits on, which is slow on many; %[1]s:sample=100 scores only 100", p)
	case keys.Key("preempt") == "true":
		return fmt.Sprintf("%s retries the waiting tasks after evictions, which is slow on an overloaded platform; try a larger --scale, or %[1]s:preempt=false", p)
	}
	return ""
}
