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
// there is one. A gap need only reach the job's own reservation, so that can stay in the plan during the search.
func (p *Plan) Compress(all *Reservations) {
	compressed := p.spare[:0]
	for _, r := range *all {
		bound := p.gaps.of(r.Size, r.Length)
		for r.Jobs > 0 {
			first := p.firstGap(p.backTo(bound.step, min(bound.before, r.At), r.Size), r.Size, r.Length, r.At, r.At)
			bound.before, bound.step = min(p.times[first], r.At), first
			p.gaps.latest = max(p.gaps.latest, bound.before)
			if p.times[first] >= r.At {
				compressed.Join(r)
				break
			}
			moved := p.move(r, first)
			compressed.Join(moved)
			r.Jobs -= moved.Jobs
		}
	}
	*all, p.spare = compressed, *all
	if p.shifted {
		p.compact()
	}
	p.gaps.known, p.gaps.latest = p.gaps.known[:0], schedule.Unknown
}

// move takes as many jobs of a reservation as fit into the gap that begins at a step, and returns theirs.
func (p *Plan) move(r Reservation, first int) Reservation {
	moved := r
	moved.At = p.times[first]
	until := min(moved.At+r.Length, r.At)
	if r.Jobs > 1 {
		moved.Jobs = min(r.Jobs, p.leastFrom(first, until)/r.Size)
	}
	if r.At == schedule.Never {
		p.addUntil(first, until, -moved.Jobs*r.Size)
		return moved
	}
	freed := max(moved.At+r.Length, r.At)
	p.shift(first, until, freed, r.At+r.Length, moved.Jobs*r.Size)
	p.gaps.lower(freed)
	return moved
}

// gapBounds remembers, through one compression, where the searches for each size and length have
// got to. A deep queue is mostly jobs that are alike, and each need not search from the start.
type gapBounds struct {
	known  []gapBound
	index  [64]uint8     // by hash; it may point at another's bound
	latest schedule.Time // no bound is later
}

// A gapBound says that no gap for a size and a length both begins and ends before a time.
type gapBound struct {
	size           int32
	length, before schedule.Time
	step           int // about where that is
}

func (b *gapBounds) of(size int32, length schedule.Time) *gapBound {
	slot := &b.index[(uint64(length)+uint64(size))*0x9e3779b97f4a7c15>>58]
	if i := int(*slot); i < len(b.known) && b.known[i].size == size && b.known[i].length == length {
		return &b.known[i]
	}
	if len(b.known) < len(b.index) {
		*slot, b.known = uint8(len(b.known)), append(b.known, gapBound{})
	}
	b.known[*slot] = gapBound{size: size, length: length}
	return &b.known[*slot]
}

// lower is for when processors have been freed from a time on.
func (b *gapBounds) lower(to schedule.Time) {
	if to >= b.latest {
		return
	}
	b.latest = to
	for i := range b.known {
		b.known[i].before = min(b.known[i].before, to)
	}
}
