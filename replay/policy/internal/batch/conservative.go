package batch

import (
	"iter"

	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy/internal/plan"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// conservative gives every job a reservation on arrival, which only ever moves forward
// (Mu'alem and Feitelson, 2001).
type conservative struct {
	pool         *pool
	plan         *plan.Plan
	jobs         []*queue.Entry    // by arrival, unless a search has reordered them
	planned      int               // how many of them have a reservation
	reservations plan.Reservations // of those
	next         schedule.Time     // when the first of them begins
	search       *search           // nil if there is none
	filling      plan.Filling
}

func newConservative(p *pool) *conservative {
	c := &conservative{pool: p, plan: p.newPlan(), next: schedule.Never}
	if p.config.Search.Moves > 0 {
		c.search = newSearch(p)
	}
	return c
}

func (c *conservative) arrive(e *queue.Entry)   { c.jobs = append(c.jobs, e) }
func (c *conservative) waiting() []*queue.Entry { return c.jobs }

func (c *conservative) end(e *queue.Entry) {
	now := c.pool.engine.Now()
	c.plan.Advance(now)
	c.plan.Take(now, max(e.Until, e.Job.Start()+1), e.Job.Placement(), -1)
	c.pool.end(e)
}

// corrected is never called, since estimates that expire make the policy replan.
func (*conservative) corrected(*queue.Entry) {}

func (c *conservative) pass(step replay.Step) (wake schedule.Time) {
	c.pool.beginPass(step)
	now := c.pool.engine.Now()
	c.plan.Advance(now)
	if step.Rescaled || step.Ended && c.plan.Draining() {
		c.forget()
	}
	if step.Ended {
		c.compress()
	}
	changed := step.Ended || c.planned < len(c.jobs)
	c.planRest()
	if c.search != nil && c.search.run(c, changed) {
		c.forget()
		c.planRest()
	}
	if c.next <= now {
		c.startDue()
	}
	c.pool.wakeAt(c.next)
	return c.pool.wake
}

// forget drops all reservations.
func (c *conservative) forget() {
	c.plan.Restart()
	c.reservations, c.planned, c.next = c.reservations[:0], 0, schedule.Never
}

func (c *conservative) planRest() {
	c.filling.Begin(c.plan)
	for _, e := range c.jobs[c.planned:] {
		slot, _ := c.filling.Reserve(e, schedule.Never)
		c.next = min(c.next, slot.At)
		if clusters := &c.pool.clusters; clusters.Single {
			c.reservations.Join(plan.Reservation{At: slot.At, Length: c.plan.Length(e, clusters.Whole(e)), Size: e.Size, Jobs: 1})
		} else {
			c.reservations = append(c.reservations, assign(e, slot))
		}
	}
	c.filling.Flush()
	c.planned = len(c.jobs)
}

// assign gives a job a slot on several clusters that has been booked.
func assign(e *queue.Entry, s plan.Slot) plan.Reservation {
	e.Parts = append(e.Parts[:0], s.Placement...)
	return plan.Reservation{At: s.At, Length: max(0, s.Until-s.At), Size: e.Size, Jobs: 1}
}

// compress lets each job in turn trade its reservation for an earlier one.
func (c *conservative) compress() {
	if c.pool.clusters.Single {
		c.next = min(c.next, c.plan.Compress(&c.reservations))
		return
	}
	for i, r := range c.reservations {
		if r.At <= c.pool.engine.Now() {
			continue
		}
		e := c.jobs[i]
		c.plan.Take(r.At, r.At+r.Length, e.Parts, -1)
		if earlier := c.plan.Earliest(e, r.At); earlier.Placement != nil {
			c.plan.Book(earlier)
			c.reservations[i], c.next = assign(e, earlier), min(c.next, earlier.At)
		} else {
			c.plan.Take(r.At, r.At+r.Length, e.Parts, 1)
		}
	}
}

// startDue starts the jobs whose reservations have come.
func (c *conservative) startDue() {
	now := c.pool.engine.Now()
	next, waiting, kept := schedule.Never, c.jobs[:0], c.reservations[:0]
	from, first := 0, 0 // the jobs between these wait on, and are yet to be added to waiting
	for _, r := range c.reservations {
		end := first + int(r.Jobs)
		if r.At > now {
			next, kept = min(next, r.At), append(kept, r)
		} else {
			waiting = append(waiting, c.jobs[from:first]...)
			c.start(c.jobs[first:end])
			from = end
		}
		first = end
	}
	c.next, c.jobs, c.reservations = next, append(waiting, c.jobs[from:]...), kept
	c.planned = len(c.jobs)
}

func (c *conservative) start(jobs []*queue.Entry) {
	for _, e := range jobs {
		if clusters := &c.pool.clusters; clusters.Single {
			c.pool.start(e, clusters.Whole(e))
		} else {
			c.pool.start(e, e.Parts)
		}
	}
}

// all yields each reservation with its jobs.
func (c *conservative) all() iter.Seq2[plan.Reservation, []*queue.Entry] {
	return func(yield func(plan.Reservation, []*queue.Entry) bool) {
		jobs := c.jobs
		for _, r := range c.reservations {
			if !yield(r, jobs[:r.Jobs]) {
				return
			}
			jobs = jobs[r.Jobs:]
		}
	}
}
