package batch

import (
	"github.com/trace/trace/replay/policy/internal/plan"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// A forecast is a conservative plan of one cluster's whole queue, from the present on. To make one for
// every arrival would be slow, so it is kept for as long as nothing starts or ends there.
type forecast struct {
	*plan.Plan
	pool    *pool
	queue   singleQueue
	filling plan.Filling

	slots     []forecastSlot // in the order of the queue
	longest   schedule.Time  // of those
	goodUntil schedule.Time  // Unknown once it is out of date
	firstSlot schedule.Time

	front *plan.Plan
	unfit []forecastSlot // none of which can begin in the front
}

type forecastSlot struct {
	entry      *queue.Entry
	at, length schedule.Time
	size       int32
}

func newForecast(p *pool, q singleQueue) *forecast {
	return &forecast{Plan: p.newPlan(), front: p.newPlan(), pool: p, queue: q, goodUntil: schedule.Unknown}
}

// forget is for when a job has started or ended.
func (f *forecast) forget() { f.goodUntil = schedule.Unknown }

// update makes it the forecast of the present.
func (f *forecast) update() {
	now := f.pool.engine.Now()
	if now <= f.goodUntil {
		f.Advance(now)
		if now <= f.firstSlot || f.replanFront() {
			return
		}
	}
	f.Restart()
	f.slots, f.longest, f.goodUntil, f.firstSlot = f.slots[:0], 0, now, schedule.Never
	if p := f.pool; p.config.ByArrival && p.calendar == nil && p.clusters.Single {
		f.goodUntil = f.FirstChange() - 1
	}
	f.filling.Begin(f.Plan)
	for _, e := range f.queue.waiting() {
		slot, _ := f.filling.Reserve(e, schedule.Never)
		f.note(e, slot)
	}
	f.filling.Flush()
}

// add books the slot of a job that joins the queue.
func (f *forecast) add(e *queue.Entry, s plan.Slot) {
	if !f.pool.config.ByArrival {
		f.forget()
		return
	}
	f.Book(s)
	f.note(e, s)
}

func (f *forecast) note(e *queue.Entry, s plan.Slot) {
	if s.Placement != nil {
		f.slots = append(f.slots, forecastSlot{e, s.At, s.Until - s.At, e.Size})
		f.longest, f.firstSlot = max(f.longest, s.Until-s.At), min(f.firstSlot, s.At)
	}
}

// frontLengths is how far the front of a plan reaches, in lengths of its longest job. A change often
// passes a shorter front, and a longer one takes longer to plan.
const frontLengths = 8

// replanFront is for when slots have come that the cluster's own policy has not used, as when it does not
// backfill. Those jobs slip, and others with them. It plans again only the jobs near the front, and
// reports whether all that changed lies within it. The rest of the plan then stands.
func (f *forecast) replanFront() bool {
	end := f.pool.engine.Now() + frontLengths*f.longest
	f.front.Restart()
	f.filling.Begin(f.front)
	f.unfit, f.firstSlot = f.unfit[:0], end
	for i := range f.slots {
		s := &f.slots[i]
		switch {
		case s.at < end:
			found, _ := f.filling.Reserve(s.entry, end)
			if found.At != s.at && max(found.At, s.at) > end-s.length {
				return false
			}
			s.at, f.firstSlot = found.At, min(f.firstSlot, found.At)
		case f.mayBeginBefore(s, end):
			return false
		case s.at < end+f.longest: // a later job is in the way of none that begins in the front
			f.filling.Book(plan.Slot{At: s.at, Until: s.at + s.length, Placement: f.pool.clusters.Whole(s.entry)})
		}
	}
	f.filling.Flush()
	f.CopyBefore(end, f.front)
	return true
}

func (f *forecast) mayBeginBefore(s *forecastSlot, end schedule.Time) bool {
	for i := range f.unfit {
		if f.unfit[i].size <= s.size && f.unfit[i].length <= s.length {
			return false
		}
	}
	f.unfit = append(f.unfit, *s)
	found, _ := f.filling.Earliest(s.entry, end)
	return found.Placement != nil
}
