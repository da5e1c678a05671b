package plan

import "github.com/trace/trace/replay/schedule"

// A Reservation is for one job, or on a single cluster for several that are alike, are next to each
// other in the queue and begin together. Users submit like jobs by the hundred.
type Reservation struct {
	At, Length schedule.Time // At is Never while there is no slot
	Size, Jobs int32
}

// Reservations are in the order of the queue.
type Reservations []Reservation

// Join adds a reservation of a single cluster at the end.
func (all *Reservations) Join(r Reservation) {
	if n := len(*all); n > 0 {
		if last := &(*all)[n-1]; last.At == r.At && last.Length == r.Length && last.Size == r.Size {
			last.Jobs += r.Jobs
			return
		}
	}
	*all = append(*all, r)
}

// Compress moves each job in turn to the earliest gap before its reservation in a single cluster, if
// there is one. It returns when the first of the new reservations begins. A gap need only reach the
// job's own reservation, so that can stay in the plan during the search.
func (p *Plan) Compress(all *Reservations) (firstMoved schedule.Time) {
	compressed, firstMoved := p.spare[:0], schedule.Never
	for _, r := range *all {
		if p.freed.anyBefore(r.At) {
			p.freed.giveTo(&p.profile)
		}
		bound := p.gaps.of(r.Size, r.Length, p.steps())
		for r.Jobs > 0 {
			first := p.firstGap(p.backTo(int(bound.step), min(bound.before, r.At), r.Size), r.Size, r.Length, r.At, r.At)
			bound.before, bound.step = min(p.times[first], r.At), int32(first)
			p.gaps.latest = max(p.gaps.latest, bound.before)
			if p.times[first] >= r.At {
				compressed.Join(r)
				break
			}
			moved := p.move(r, first)
			compressed.Join(moved)
			r.Jobs -= moved.Jobs
			firstMoved = min(firstMoved, moved.At)
		}
	}
	*all, p.spare = compressed, *all
	if firstMoved != schedule.Never {
		p.freed.giveTo(&p.profile)
		p.compact()
	}
	p.gaps.forget()
	return firstMoved
}

// move takes as many jobs of a reservation as fit into the gap that begins at a step, and returns theirs.
func (p *Plan) move(r Reservation, first int) Reservation {
	moved := r
	moved.At = p.times[first]
	until := min(moved.At+r.Length, r.At)
	if r.Jobs > 1 {
		moved.Jobs = min(r.Jobs, p.leastFrom(first, until)/r.Size)
	}
	p.fill(first, until, moved.Jobs*r.Size)
	if r.At != schedule.Never {
		from := max(moved.At+r.Length, r.At)
		p.freed.add(from, r.At+r.Length, moved.Jobs*r.Size)
		p.gaps.lower(from)
	}
	return moved
}
