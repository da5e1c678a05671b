package batch

import (
	"math/rand/v2"

	"github.com/trace/trace/internal/seed"
	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy/internal/active"
	"github.com/trace/trace/replay/policy/internal/place"
	"github.com/trace/trace/replay/policy/internal/plan"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// A broker sends each job whole to one cluster, which schedules it as if it stood alone.
type broker struct {
	engine *replay.Engine
	jobs   *active.Jobs
	sites  []site
	choose func(b *broker, e *queue.Entry) int
	turn   int
	random *rand.Rand
}

// A site is one cluster behind a broker.
type site struct {
	queue   singleQueue
	pool    *pool
	procs   int64
	load    int64 // processors of its running and waiting jobs
	changed bool  // since its last pass
	lastEnd schedule.Time

	forecast *forecast // for the route earliest-start
}

var routes = map[string]func(b *broker, e *queue.Entry) int{
	"home":           func(_ *broker, e *queue.Entry) int { return e.Job.Home() },
	"random":         (*broker).atRandom,
	"round-robin":    (*broker).inTurn,
	"least-loaded":   (*broker).leastLoaded,
	"best-fit":       (*broker).bestFit,
	"earliest-start": (*broker).earliestStart,
}

func newBroker(s *Scheduler) *broker {
	b := &broker{engine: s.engine, jobs: s.jobs, choose: routes[s.config.Route], random: seed.Stream(s.engine.Seed(), "routes")}
	for i, cluster := range s.engine.Platform().Clusters {
		p := s.newPool(i, 1)
		q := newSingleQueue(p)
		b.sites = append(b.sites, site{queue: q, pool: p, procs: int64(cluster.Procs), lastEnd: schedule.Unknown, forecast: newForecast(p, q)})
	}
	return b
}

func (b *broker) arrive(e *queue.Entry) {
	chosen := b.choose(b, e)
	b.engine.WaitsIn(e.Job, chosen)
	e.Queue = int32(chosen)
	s := &b.sites[chosen]
	s.load += int64(e.Size)
	s.changed = true
	s.queue.arrive(e)
}

func (b *broker) end(e *queue.Entry) {
	s := &b.sites[e.Queue]
	s.load -= int64(e.Size)
	s.changed = true
	s.lastEnd = b.engine.Now()
	s.forecast.forget()
	s.queue.end(e)
}

func (b *broker) corrected(e *queue.Entry) { b.sites[e.Queue].queue.corrected(e) }

func (b *broker) pass(step replay.Step) (wake schedule.Time) {
	now := b.engine.Now()
	wake = schedule.Never
	for i := range b.sites {
		s := &b.sites[i]
		own := replay.Step{Ended: step.Ended && s.lastEnd == now, Woken: s.pool.wake <= now}
		if step.Rescaled && s.pool.calendar != nil {
			own.Woken, own.Rescaled = true, true
			s.forecast.forget()
		}
		// An end in one cluster may lift a user's limit or quota in another.
		if s.changed || own.Ended || own.Woken || b.jobs.Limits != nil || b.jobs.HasQuotas() {
			before := s.pool.starts
			s.queue.pass(own)
			if s.pool.starts != before {
				s.forecast.forget()
			}
		}
		s.changed = false
		wake = min(wake, s.pool.wake)
	}
	return wake
}

func (s *site) holds(e *queue.Entry) bool { return int64(e.Size) <= s.procs }

// best returns the preferred site among those large enough for a job. The first wins a tie.
func (b *broker) best(e *queue.Entry, preferred func(s, to *site) bool) int {
	chosen := -1
	for i := range b.sites {
		if s := &b.sites[i]; s.holds(e) && (chosen < 0 || preferred(s, &b.sites[chosen])) {
			chosen = i
		}
	}
	return chosen
}

func (b *broker) atRandom(e *queue.Entry) int {
	seen := 1
	return b.best(e, func(_, _ *site) bool {
		seen++
		return b.random.IntN(seen) == 0
	})
}

func (b *broker) inTurn(e *queue.Entry) int {
	for {
		chosen := b.turn
		b.turn = (b.turn + 1) % len(b.sites)
		if b.sites[chosen].holds(e) {
			return chosen
		}
	}
}

func (b *broker) leastLoaded(e *queue.Entry) int {
	return b.best(e, func(s, to *site) bool { return float64(s.load)*float64(to.procs) < float64(to.load)*float64(s.procs) })
}

func (b *broker) bestFit(e *queue.Entry) int {
	if chosen := place.BestFit(e.Size, b.engine.Idle()); chosen >= 0 {
		return chosen
	}
	return b.leastLoaded(e)
}

// earliestStart plans each queue conservatively, with the job at its end.
func (b *broker) earliestStart(e *queue.Entry) int {
	chosen, earliest := -1, plan.NoSlot
	for i := range b.sites {
		s := &b.sites[i]
		if !s.holds(e) {
			continue
		}
		s.forecast.update()
		if found := s.forecast.Earliest(e, earliest.At); found.Placement != nil {
			chosen, earliest = i, found
		}
	}
	if chosen < 0 { // too much is down everywhere, for nobody knows how long
		return b.leastLoaded(e)
	}
	b.sites[chosen].forecast.add(e, earliest)
	return chosen
}
