package plan

import "github.com/trace/trace/replay/schedule"

const (
	mostGapBounds = 32
	// fewSteps are searched from the start more quickly than the bounds are compared.
	fewSteps = 128
)

// gapBounds remembers, through one compression, where the searches for each size and length have
// got to. A deep queue is mostly jobs that are alike, and each need not search from the start.
type gapBounds struct {
	known  []gapBound
	next   int           // the one to replace, once there are too many
	index  [256]uint8    // by hash; it may point at another's bound
	latest schedule.Time // no bound is later
}

// A gapBound says that no gap for a size and a length both begins and ends before a time.
type gapBound struct {
	size, step     int32 // the step is about where that time is
	length, before schedule.Time
}

// of is given the number of steps in the plan.
func (b *gapBounds) of(size int32, length schedule.Time, steps int) *gapBound {
	slot := &b.index[(uint64(length)+uint64(size))*0x9e3779b97f4a7c15>>56]
	if i := int(*slot); i < len(b.known) && b.known[i].size == size && b.known[i].length == length {
		return &b.known[i]
	}
	bound := gapBound{size: size, length: length}
	if steps > fewSteps {
		bound = b.implied(size, length)
	}
	if len(b.known) < mostGapBounds {
		b.next, b.known = len(b.known), append(b.known, bound)
	}
	*slot, b.known[b.next] = uint8(b.next), bound
	b.next = (b.next + 1) % mostGapBounds
	return &b.known[*slot]
}

// implied returns the latest bound that follows from the others. A job has no gap where a smaller
// and shorter one has none.
func (b *gapBounds) implied(size int32, length schedule.Time) gapBound {
	var before schedule.Time
	var step int32
	for i := range b.known {
		other := &b.known[i]
		if other.size <= size && other.length <= length && other.before >= before {
			before, step = other.before, other.step
		}
	}
	return gapBound{size, step, length, before}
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

func (b *gapBounds) forget() { b.known, b.latest = b.known[:0], schedule.Unknown }
