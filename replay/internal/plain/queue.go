package plain

import (
	"math"
	"math/bits"

	"github.com/trace/trace/replay/schedule"
)

// A Queue holds waiting jobs, each known by its number among the arrivals. It finds the first that
// is small and short enough without a look at the others.
type Queue struct {
	bySize []sameSize
	sizes  []uint64 // a bit for each size that waits
}

// sameSize holds the waiting jobs of one size, in order of arrival.
type sameSize struct {
	// shortest is a tree of minima. Node 1 is the root, and node i has the children 2i and 2i + 1. The
	// second half are the jobs' estimates, and Never where there is no job.
	shortest []schedule.Time
	arrivals []int32 // of the leaves that have been used
}

const (
	fewestLeaves = 4
	anyEstimate  = schedule.Never - 1
)

// NewQueue returns an empty queue for jobs of up to a size.
func NewQueue(procs int32) *Queue {
	return &Queue{bySize: make([]sameSize, procs+1), sizes: make([]uint64, procs/64+1)}
}

// Push adds a job that arrived after all the others.
func (q *Queue) Push(arrival, size int32, estimate schedule.Time) {
	s := &q.bySize[size]
	if len(s.arrivals) == len(s.shortest)/2 {
		s.rebuild()
	}
	for i := len(s.shortest)/2 + len(s.arrivals); i > 0 && s.shortest[i] > estimate; i /= 2 {
		s.shortest[i] = estimate
	}
	s.arrivals = append(s.arrivals, arrival)
	q.sizes[size/64] |= 1 << (size % 64)
}

// rebuild drops the leaves of the jobs that have left, and makes room for as many as there are again.
func (s *sameSize) rebuild() {
	estimates, jobs := s.shortest[len(s.shortest)/2:], 0
	for leaf, estimate := range estimates {
		if estimate != schedule.Never {
			estimates[jobs], s.arrivals[jobs] = estimate, s.arrivals[leaf]
			jobs++
		}
	}
	leaves := max(fewestLeaves, 1<<bits.Len(uint(jobs+jobs/2)))
	if cap(s.shortest) < 2*leaves {
		s.shortest = make([]schedule.Time, 2*leaves)
	}
	s.shortest, s.arrivals = s.shortest[:2*leaves], s.arrivals[:jobs]
	copy(s.shortest[leaves:], estimates[:jobs])
	for i := leaves + jobs; i < 2*leaves; i++ {
		s.shortest[i] = schedule.Never
	}
	for i := leaves - 1; i > 0; i-- {
		s.shortest[i] = min(s.shortest[2*i], s.shortest[2*i+1])
	}
}

// first returns the node of the first job with up to an estimate. There must be one.
func (s *sameSize) first(estimate schedule.Time) (node int) {
	for node = 1; node < len(s.shortest)/2; {
		node = 2*node + int(uint64(estimate-s.shortest[2*node])>>63) // to the right if the left is too long
	}
	return node
}

func (s *sameSize) arrival(node int) int32 { return s.arrivals[node-len(s.shortest)/2] }

func (q *Queue) remove(size int32, node int) {
	s := &q.bySize[size]
	s.shortest[node] = schedule.Never
	for ; node > 1; node /= 2 {
		s.shortest[node/2] = min(s.shortest[node], s.shortest[node^1])
	}
	if s.shortest[1] == schedule.Never {
		s.shortest, s.arrivals = s.shortest[:2*fewestLeaves], s.arrivals[:0]
		q.sizes[size/64] &^= 1 << (size % 64)
	}
}

// RemoveFirst takes out the first job of a size.
func (q *Queue) RemoveFirst(size int32) { q.remove(size, q.bySize[size].first(anyEstimate)) }

// Smallest returns the size of the smallest job. There must be one.
func (q *Queue) Smallest() int32 {
	word := 0
	for q.sizes[word] == 0 {
		word++
	}
	return int32(64*word + bits.TrailingZeros64(q.sizes[word]))
}

// Take removes and returns the first job that fits in idle processors, and either fits in spare ones too or
// has an estimate of up to short.
func (q *Queue) Take(idle, spare int32, short schedule.Time) (arrival int32, found bool) {
	var firstSize int32
	var firstNode int
	arrival = math.MaxInt32
	for word, sizes := range q.sizes[:idle/64+1] {
		for ; sizes != 0; sizes &= sizes - 1 {
			size := int32(64*word + bits.TrailingZeros64(sizes))
			if size > idle {
				break
			}
			s, longest := &q.bySize[size], short
			if size <= spare {
				longest = anyEstimate
			}
			if s.shortest[1] > longest {
				continue
			}
			if node := s.first(longest); s.arrival(node) < arrival {
				arrival, firstSize, firstNode = s.arrival(node), size, node
			}
		}
	}
	if firstSize == 0 {
		return 0, false
	}
	q.remove(firstSize, firstNode)
	return arrival, true
}
