package queue

import (
	"math"

	"github.com/trace/trace/replay/schedule"
)

// A Bound rules out jobs that cannot start, so that a pass over a deep queue need not look at
// them. It may admit too many, but never too few.
type Bound struct {
	Size     int32         // no larger job fits
	Estimate schedule.Time // a longer job would still run when a reservation begins
	Spare    int32         // such a job delays the reservation if it is larger than this

	// On several clusters size says too little, so a pass learns from each job that it tries.
	learned  bool
	unfit    shapeSet // do not fit
	delaying shapeSet // delay a reservation if they are longer than Estimate
	tooLong  summary  // have no gap
}

// Everything is the bound that admits every job. Nothing may change it.
var Everything = UpTo(math.MaxInt32)

// UpTo returns the bound that admits the jobs of up to a size.
func UpTo(size int32) Bound { return Bound{Size: size, Estimate: schedule.Never} }

func (b *Bound) admits(d *demand) bool {
	if d.size > b.Size || d.estimate > b.Estimate && d.size > b.Spare {
		return false
	}
	return !b.learned || b.allows(d)
}

// allows applies what has been learned.
func (b *Bound) allows(d *demand) bool {
	return !b.unfit.has(d.shape) && (d.estimate <= b.Estimate || !b.delaying.has(d.shape)) && !b.tooLong.covers(*d)
}

func (b *Bound) admitsAny(s summary) bool {
	for i := range s {
		if b.admits(&s[i]) {
			return true
		}
	}
	return false
}

// Reset makes b the bound that admits the jobs of up to a size, and keeps its memory.
func (b *Bound) Reset(size int32) {
	*b = Bound{Size: size, Estimate: schedule.Never, tooLong: b.tooLong[:0]}
}

// ExcludeTooLong rules out the jobs of e's shape that are as large and as long as e, since there is
// no gap for e. Unnumbered counts as a shape here.
func (b *Bound) ExcludeTooLong(e *Entry) {
	b.learned = true
	b.tooLong.add(demandOf(e))
}

// ExcludeUnfit rules out the jobs of e's shape for the rest of the pass, since e does not fit.
func (b *Bound) ExcludeUnfit(e *Entry) { b.exclude(&b.unfit, e) }

// ExcludeDelaying rules out the long jobs of e's shape until the next start, since e would delay
// a reservation. It reports whether that is news.
func (b *Bound) ExcludeDelaying(e *Entry) bool {
	known := b.delaying.has(e.Shape)
	b.exclude(&b.delaying, e)
	return !known
}

// ExcludeUntilNextStart rules out all jobs of e's shape until the next start. It makes every job
// count as long, so it is only for a pass that has no reservation.
func (b *Bound) ExcludeUntilNextStart(e *Entry) {
	b.Estimate, b.Spare = -1, math.MaxInt32
	b.exclude(&b.delaying, e)
}

func (b *Bound) exclude(set *shapeSet, e *Entry) {
	if e.Shape != Unnumbered {
		b.learned = true
		set.add(e.Shape)
	}
}

// Narrow follows a start, after which fewer processors are idle and jobs may be placed differently.
func (b *Bound) Narrow(started *Entry) {
	b.Size -= started.Size
	b.delaying = shapeSet{}
}

// A shapeSet is a set of values of [Entry.Shape].
type shapeSet [4]uint64

func (s *shapeSet) add(shape uint8)      { s[shape>>6] |= 1 << (shape & 63) }
func (s *shapeSet) has(shape uint8) bool { return s[shape>>6]&(1<<(shape&63)) != 0 }

func (s *shapeSet) includes(other *shapeSet) bool {
	return other[0]&^s[0]|other[1]&^s[1]|other[2]&^s[2]|other[3]&^s[3] == 0
}
