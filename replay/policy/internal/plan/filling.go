package plan

import (
	"slices"

	"github.com/trace/trace/replay/policy/internal/place"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// A Filling books job after job into a plan from which nothing is taken out. There a job has no
// opening before that of an earlier job of its shape that is no longer, so its search begins at
// that one's. And like jobs, which users submit by the hundred, are booked together.
type Filling struct {
	plan  *Plan
	known [256]openings // by hash of the size
	epoch int64
	last  booking
}

// openings are those of one shape. Both their lengths and their times rise.
type openings struct {
	shape *place.Shape
	epoch int64
	list  []opening
}

// An opening says that no job as long can begin before a time.
type opening struct{ length, at schedule.Time }

// A booking is the last slot that was given out on a single cluster. It is not yet in the plan.
type booking struct {
	at, until   schedule.Time
	step        int
	size, procs int32
	room        int32 // the least that is idle meanwhile, without it; 0 until that is needed
}

// Begin must follow any change to a plan that the filling has not made.
func (f *Filling) Begin(p *Plan) {
	f.plan, f.last = p, booking{}
	f.epoch++
}

// Flush must come before any use of the plan other than through the filling.
func (f *Filling) Flush() {
	if b := &f.last; b.procs > 0 {
		f.plan.takeFrom(b.step, b.until, b.procs)
		b.procs = 0
	}
}

// Joins reports whether Reserve would give a job the same slot as the last, beside it.
func (f *Filling) Joins(e *queue.Entry, limit schedule.Time) bool {
	b, p := &f.last, f.plan
	if b.procs == 0 || e.Size != b.size || b.at >= limit || p.Length(e, p.clusters.Whole(e)) != b.until-b.at {
		return false
	}
	if b.room == 0 {
		b.room = p.leastFrom(b.step, b.until)
	}
	return b.room-b.procs >= e.Size
}

// Reserve books a job's earliest slot that begins before a limit, and returns that or NoSlot. For
// norLonger, see Earliest.
func (f *Filling) Reserve(e *queue.Entry, limit schedule.Time) (s Slot, norLonger bool) {
	if b := &f.last; f.Joins(e, limit) {
		b.procs += e.Size
		return Slot{b.at, b.until, f.plan.clusters.Whole(e)}, false
	}
	s, step, norLonger := f.earliest(e, limit)
	switch {
	case s.Placement == nil:
	case f.plan.clusters.Single && s.Until <= maxPlanned:
		f.last = booking{at: s.At, until: s.Until, step: step, size: e.Size, procs: e.Size}
	default:
		f.plan.Book(s)
	}
	return s, norLonger
}

// Book takes a slot that the caller has chosen.
func (f *Filling) Book(s Slot) {
	f.Flush()
	f.plan.Book(s)
}

// Earliest returns the same as [Plan.Earliest]. With norLonger, there is no slot for any job that
// [queue.Bound.ExcludeTooLong] would rule out either.
func (f *Filling) Earliest(e *queue.Entry, limit schedule.Time) (s Slot, norLonger bool) {
	s, _, norLonger = f.earliest(e, limit)
	return s, norLonger
}

func (f *Filling) earliest(e *queue.Entry, limit schedule.Time) (s Slot, step int, norLonger bool) {
	f.Flush()
	p, length := f.plan, e.Estimate
	if p.clusters.Single {
		length = p.Length(e, p.clusters.Whole(e))
	}
	known := f.openingsOf(e)
	shorter := known.upTo(length)
	from := schedule.Unknown
	if shorter > 0 {
		from = known.list[shorter-1].at
		step = p.stepAt(min(from, limit))
	}
	if from < limit {
		step = p.opening(e, step, limit)
		if at := min(p.times[step], limit); at > from {
			from = at
			known.insert(shorter, opening{length, at})
		}
	}
	if from >= limit {
		return NoSlot, 0, length == e.Estimate && (p.clusters.Single || e.Shape != queue.Unnumbered)
	}
	return p.earliestFrom(e, step, limit), step, false
}

func (f *Filling) openingsOf(e *queue.Entry) *openings {
	shape, known := f.plan.clusters.Shape(e), &f.known[(uint64(e.Size)<<8+uint64(e.Shape))*0x9e3779b97f4a7c15>>56]
	if known.epoch != f.epoch || known.shape != shape {
		*known = openings{shape, f.epoch, known.list[:0]}
	}
	return known
}

// upTo returns how many are of jobs up to a length.
func (o *openings) upTo(length schedule.Time) (n int) {
	for n < len(o.list) && o.list[n].length <= length {
		n++
	}
	return n
}

// insert puts an opening after some others, in the place of those that say less.
func (o *openings) insert(after int, added opening) {
	from, to := after, after
	if from > 0 && o.list[from-1].length == added.length {
		from--
	}
	for to < len(o.list) && o.list[to].at <= added.at {
		to++
	}
	if to == from+1 {
		o.list[from] = added
	} else {
		o.list = slices.Replace(o.list, from, to, added)
	}
}
