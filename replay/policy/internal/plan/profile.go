package plan

import (
	"slices"

	"github.com/trace/trace/replay/policy/internal/place"
	"github.com/trace/trace/replay/schedule"
)

// A profile is the idle processors of some clusters from now on, as a step function. Step i lasts
// from times[i] to times[i+1], and the last of times is Never.
type profile struct {
	times []schedule.Time
	idle  []int32 // width values per step
	width int
	base  int32 // the index of the first cluster
}

// reset makes the profile constant.
func (p *profile) reset(now schedule.Time, idle []int32) {
	p.times, p.idle = append(p.times[:0], now, schedule.Never), append(p.idle[:0], idle...)
}

func (p *profile) copyFrom(other *profile) {
	p.times, p.idle = append(p.times[:0], other.times...), append(p.idle[:0], other.idle...)
}

func (p *profile) steps() int         { return len(p.times) - 1 }
func (p *profile) step(i int) []int32 { return p.idle[i*p.width : (i+1)*p.width] }

// stepAt returns the step that holds t. It is a binary search with no branch to mispredict: the
// shift gives all ones if the step in the middle begins by t, and otherwise 0.
func (p *profile) stepAt(t schedule.Time) int {
	i := 0
	for n := p.steps(); n > 1; n -= n / 2 {
		i += n / 2 & int((p.times[i+n/2]-t-1)>>63)
	}
	return i
}

// FirstChange returns when the first step ends.
func (p *profile) FirstChange() schedule.Time { return p.times[1] }

// Advance drops the past.
func (p *profile) Advance(now schedule.Time) {
	i := 0
	for p.times[i+1] <= now {
		i++
	}
	p.drop(0, i)
	p.times[0] = now
}

func (p *profile) drop(from, to int) {
	if from < to {
		p.times = append(p.times[:from], p.times[to:]...)
		p.idle = append(p.idle[:from*p.width], p.idle[to*p.width:]...)
	}
}

// cut makes a step begin at t, and returns it.
func (p *profile) cut(t schedule.Time) int {
	i := p.stepAt(t)
	if p.times[i] == t {
		return i
	}
	p.split(i, t)
	return i + 1
}

// split ends step i at t, and begins a like one there.
func (p *profile) split(i int, t schedule.Time) {
	p.times = append(p.times, 0)
	copy(p.times[i+2:], p.times[i+1:])
	p.times[i+1] = t
	p.idle = append(p.idle, p.step(i)...)
	copy(p.idle[(i+1)*p.width:], p.idle[i*p.width:])
}

// join merges step i into the one before, if they are alike.
func (p *profile) join(i int) {
	if i > 0 && slices.Equal(p.step(i), p.step(i-1)) {
		p.drop(i, i+1)
	}
}

// Take subtracts sign times a placement from the idle processors between two times.
func (p *profile) Take(from, until schedule.Time, placement []schedule.Part, sign int32) {
	if from >= until {
		return
	}
	first := p.cut(from)
	end := p.cut(until)
	for _, part := range placement {
		for i := first*p.width + int(part.Cluster-p.base); i < end*p.width; i += p.width {
			p.idle[i] -= sign * part.Procs
		}
	}
	p.join(end)
	p.join(first)
}

// firstGap searches a sole cluster from step i on. It returns the first step from which size
// processors stay idle for length, or until the time enough if that is sooner. If no such step
// begins before limit, it returns one that begins at or after limit.
func (p *profile) firstGap(i int, size int32, length, limit, enough schedule.Time) int {
	idle, times := p.idle, p.times[:len(p.idle)+1]
	for {
		for i < len(idle) && idle[i] < size && times[i] < limit {
			i++
		}
		if i >= len(idle) || times[i] >= limit {
			return min(i, len(idle))
		}
		start, end := i, min(times[i]+length, enough)
		for ; i < len(idle) && idle[i] >= size; i++ {
			if times[i+1] >= end {
				return start
			}
		}
	}
}

// backTo goes back from step i of a sole cluster, until the step before it both begins before t and
// has fewer than size processors idle. Any gap that begins earlier than that ends before t.
func (p *profile) backTo(i int, t schedule.Time, size int32) int {
	idle, times := p.idle, p.times[:len(p.idle)]
	for i = min(i, len(idle)); i > 0 && (idle[i-1] >= size || times[i-1] >= t); {
		i--
	}
	return i
}

// compact joins all like steps of a sole cluster.
func (p *profile) compact() {
	kept := 1
	for i := 1; i < len(p.idle); i++ {
		if p.idle[i] != p.idle[kept-1] {
			p.times[kept], p.idle[kept] = p.times[i], p.idle[i]
			kept++
		}
	}
	p.times, p.idle = append(p.times[:kept], schedule.Never), p.idle[:kept]
}

// takeFrom takes processors of a sole cluster from a step until a time.
func (p *profile) takeFrom(first int, until schedule.Time, procs int32) {
	end := p.fill(first, until, procs)
	for _, i := range [...]int{end, first} { // as join does; the later first, since a drop moves those after it
		if i > 0 && i < len(p.idle) && p.idle[i] == p.idle[i-1] {
			p.drop(i, i+1)
		}
	}
}

// fill takes processors of a sole cluster from a step until a time, and returns the step that begins
// then. If the first has become like the one before, its place serves for that step, and the rest need not move.
func (p *profile) fill(first int, until schedule.Time, procs int32) (end int) {
	for end = first; p.times[end+1] <= until; end++ {
		p.idle[end] -= procs
	}
	if p.times[end] == until {
		return end
	}
	rest := p.idle[end]
	p.idle[end] -= procs
	if first > 0 && p.idle[first] == p.idle[first-1] {
		for i := first; i < end; i++ {
			p.times[i], p.idle[i] = p.times[i+1], p.idle[i+1]
		}
		p.times[end] = until
	} else {
		p.split(end, until)
		end++
	}
	p.idle[end] = rest
	return end
}

// lowerBackwards finds the last step before i that has fewer processors than idle in some cluster,
// and lowers idle to it. It returns that step, or first - 1 if there is none from first on.
func (p *profile) lowerBackwards(idle []int32, i, first int) int {
	for i--; i >= first; i-- {
		lower := false
		for cluster, n := range p.step(i) {
			if n < idle[cluster] {
				idle[cluster], lower = n, true
			}
		}
		if lower {
			break
		}
	}
	return i
}

// least lowers idle to the least of each cluster over the steps from i that begin before until.
// It returns the first step that it did not look at.
func (p *profile) least(idle []int32, i int, until schedule.Time) int {
	for ; p.times[i] < until; i++ {
		for cluster, n := range p.step(i) {
			idle[cluster] = min(idle[cluster], n)
		}
	}
	return i
}

// leastFrom returns the fewest processors of a sole cluster that are idle from step i until a time.
func (p *profile) leastFrom(i int, until schedule.Time) int32 {
	least := p.idle[i]
	for i++; p.times[i] < until; i++ {
		least = min(least, p.idle[i])
	}
	return least
}

// Lowest returns when the fewest processors are idle, the first time, and how many those are.
func (p *profile) Lowest() (at schedule.Time, idle int32) {
	for i := range p.steps() {
		if n := place.Sum(p.step(i)); i == 0 || n < idle {
			at, idle = p.times[i], n
		}
	}
	return at, idle
}
