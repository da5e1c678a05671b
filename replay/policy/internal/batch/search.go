package batch

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/trace/trace/internal/seed"
	"github.com/trace/trace/replay/policy/internal/plan"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// SearchConfig bounds the search for a better plan.
type SearchConfig struct {
	Moves    int           // the most that one search tries; 0 for no search
	Depth    int           // how many of the plan's first jobs it may move
	Interval schedule.Time // the least time between searches
}

// leastGain keeps rounding from counting as an improvement.
const leastGain = 1e-9

// A search improves a conservative plan from time to time, as Alea's random search does (Klusáček
// and Rudová). It moves a random job to a random place in the order of the plan, and keeps the
// move if the relative gains in wait, response time and slowdown add up to more than nothing.
type search struct {
	pool   *pool
	config SearchConfig
	trial  *plan.Plan
	base   *plan.Plan // the running jobs alone
	random *rand.Rand
	due    schedule.Time
	stale  bool // the plan has changed since the last search

	reserved    []reservedJobs
	best, moved []*queue.Entry
	filling     plan.Filling
}

type reservedJobs struct {
	plan.Reservation
	jobs []*queue.Entry
}

// A cost is the sums of wait, response time and bounded slowdown that a plan promises.
type cost [3]float64

func newSearch(p *pool) *search {
	return &search{
		pool: p, config: p.config.Search, trial: p.newPlan(), base: p.newPlan(),
		random: seed.Stream(p.engine.Seed(), "search"), due: schedule.Unknown,
	}
}

// run searches if that is due, and reports whether it has put the jobs in a better order.
func (s *search) run(c *conservative, changed bool) bool {
	now, jobs := s.pool.engine.Now(), c.jobs
	s.stale = s.stale || changed
	if !s.stale || len(jobs) < 2 {
		return false
	}
	if now < s.due {
		s.pool.wakeAt(s.due)
		return false
	}
	s.stale, s.due = false, now+s.config.Interval
	promised := s.sortByStart(c)
	if !s.improve(s.best[:min(len(s.best), s.config.Depth)], promised) {
		return false
	}
	copy(jobs, s.best)
	return true
}

// sortByStart makes the order of the plan the best so far, and returns the cost of the jobs that may move.
func (s *search) sortByStart(c *conservative) (promised cost) {
	s.reserved, s.best = s.reserved[:0], s.best[:0]
	for r, jobs := range c.all() {
		s.reserved = append(s.reserved, reservedJobs{r, jobs})
	}
	slices.SortStableFunc(s.reserved, func(a, b reservedJobs) int { return cmp.Compare(a.At, b.At) })
	for _, r := range s.reserved {
		slot := plan.NoSlot
		if r.At != schedule.Never {
			slot = plan.Slot{At: r.At, Until: r.At + r.Length}
		}
		for _, e := range r.jobs[:min(len(r.jobs), max(0, s.config.Depth-len(s.best)))] {
			promised.add(e, slot)
		}
		s.best = append(s.best, r.jobs...)
	}
	return promised
}

func (s *search) improve(jobs []*queue.Entry, best cost) (improved bool) {
	s.base.Restart()
	for range min(s.config.Moves, 4*len(jobs)) {
		from, to := s.random.IntN(len(jobs)), s.random.IntN(len(jobs)-1)
		if to >= from {
			to++
		}
		s.moved = append(append(s.moved[:0], jobs[:from]...), jobs[from+1:]...)
		s.moved = slices.Insert(s.moved, to, jobs[from])
		if tried := s.try(s.moved); tried.gainOn(best) > leastGain {
			best, improved = tried, true
			copy(jobs, s.moved)
		}
	}
	return improved
}

// try plans jobs in an order.
func (s *search) try(jobs []*queue.Entry) (o cost) {
	s.trial.CopyFrom(s.base)
	s.filling.Begin(s.trial)
	for _, e := range jobs {
		found, _ := s.filling.Reserve(e, schedule.Never)
		o.add(e, found)
	}
	return o
}

func (o *cost) add(e *queue.Entry, s plan.Slot) {
	response := float64(s.Until - e.Job.Submit())
	o[0] += float64(s.At - e.Job.Submit())
	o[1] += response
	o[2] += max(1, response/float64(max(e.Estimate, 10*schedule.Second)))
}

func (o cost) gainOn(before cost) (gain float64) {
	for i := range o {
		gain += (before[i] - o[i]) / max(1, before[i])
	}
	return gain
}
