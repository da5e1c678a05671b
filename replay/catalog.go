package replay

import (
	"slices"

	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay/schedule"
)

// A catalog makes one [Request] for all jobs that need the same, and tests it against the nodes once.
type catalog struct {
	site   *platform.Site
	layout *platform.Layout
	kinds  []nodeKind
	jobs   *schedule.Jobs

	retires     []schedule.Time // by node, or Never
	retirements []schedule.Time // the different ones, in order
	reserved    map[string]bool // the names of the calendar's reservations

	sets     map[setKey]*nodeSet
	answers  map[requestKey]answer
	requests int
}

type setKey struct {
	partition, constraints int32
	retired                int32 // how many of the retirements have passed
}

type requestKey struct {
	setKey
	nodes, cpus, gpus, reservation int32
	memory                         int64
	whole                          bool
}

// An answer is a list of one request, which jobs can share, or else a reason.
type answer struct {
	alone  []*Request
	reason schedule.Reason
}

func newCatalog(site *platform.Site, admitted *siteJobs, jobs *schedule.Jobs) *catalog {
	c := &catalog{
		site: site, layout: admitted.layout, kinds: admitted.kinds, jobs: jobs,
		retires:  slices.Repeat([]schedule.Time{schedule.Never}, len(admitted.kinds)),
		reserved: map[string]bool{}, sets: map[setKey]*nodeSet{}, answers: map[requestKey]answer{},
	}
	for i, event := range site.Calendar {
		if event.Kind == platform.Reservation && event.Name != "" {
			c.reserved[event.Name] = true
		}
		if event.Kind != platform.Retired {
			continue
		}
		at := schedule.TimeOf(event.From.Seconds)
		c.retirements = append(c.retirements, at)
		for _, node := range c.layout.Events[i] {
			c.retires[node] = min(c.retires[node], at)
		}
	}
	slices.Sort(c.retirements)
	c.retirements = slices.Compact(c.retirements)
	return c
}

// request returns what a job needs of a partition, as a list of one, or why the partition could never hold it.
func (c *catalog) request(row int32, partition int) ([]*Request, schedule.Reason) {
	j := c.jobs
	retired, _ := slices.BinarySearch(c.retirements, j.Submit[row]+1)
	key := requestKey{
		setKey: setKey{int32(partition), j.Constraints.Code(int(row)), int32(retired)},
		nodes:  min(valueAt(j.Nodes, row), j.Size[row]), cpus: j.Size[row], gpus: valueAt(j.GPUs, row), memory: valueAt(j.Memory, row),
		whole: wantsWholeNodes(j.Exclusive.At(int(row))),
	}
	if c.reserved[j.Reservation.At(int(row))] {
		key.reservation = j.Reservation.Code(int(row))
	}
	a, known := c.answers[key]
	if !known {
		a = c.answer(key, int(row))
		c.answers[key] = a
	}
	return a.alone, a.reason
}

func (c *catalog) answer(key requestKey, row int) answer {
	set := c.sets[key.setKey]
	if set == nil {
		set = c.newSet(key.setKey, c.jobs.Constraints.At(row))
		c.sets[key.setKey] = set
	}
	r := &Request{
		ID: c.requests, Partition: int(key.partition), Eligible: set.nodes, SetID: set.id,
		Nodes: key.nodes, CPUs: key.cpus, GPUs: key.gpus, Memory: key.memory, Whole: key.whole,
		kinds: c.kinds, gpuTypes: set.gpuTypes,
	}
	if key.reservation != 0 {
		r.reservation = c.jobs.Reservation.At(row)
	}
	if r.Partition >= 0 {
		p := c.site.Partitions[r.Partition]
		r.Whole, r.MaxNodes = r.Whole || p.WholeNodes, int32(min(p.MaxNodes, len(c.kinds)))
		if r.Memory == 0 {
			r.Memory, r.MemoryPerNode = int64(min(float64(p.MemoryPerCPU)*float64(r.CPUs), maxJobMemory)), p.MemoryPerNode
		}
	}
	fits, even := r.fitsOn(set.lasting)
	if !fits && len(c.retirements) > 0 {
		r.outlasts = true
		fits, even = r.fitsOn(set.sizes)
	}
	switch {
	case len(set.nodes) == 0 && key.constraints != 0:
		return answer{reason: schedule.NoSuchNodes}
	case !fits:
		return answer{reason: schedule.LargerThanPartition}
	}
	r.Even = even
	c.requests++
	return answer{alone: []*Request{r}}
}

func (c *catalog) newSet(key setKey, constraints string) *nodeSet {
	set := &nodeSet{id: len(c.sets), gpuTypes: make([]uint8, len(c.site.Nodes))}
	suits := make([]bool, len(c.site.Nodes))
	for i, g := range c.site.Nodes {
		suits[i], set.gpuTypes[i] = meets(g, constraints)
	}
	consider := func(node int32) {
		if suits[c.layout.Group[node]] && (key.retired == 0 || c.retires[node] > c.retirements[key.retired-1]) {
			set.nodes = append(set.nodes, node)
		}
	}
	if key.partition >= 0 {
		for _, node := range c.layout.Partitions[key.partition] {
			consider(node)
		}
	} else {
		for node := range c.kinds {
			consider(int32(node))
		}
	}
	set.sizes = c.bySize(set.nodes, set.gpuTypes)
	set.lasting = c.bySize(slices.DeleteFunc(slices.Clone(set.nodes), func(node int32) bool { return c.retires[node] != schedule.Never }), set.gpuTypes)
	return set
}

func (c *catalog) bySize(nodes []int32, gpuTypes []uint8) (counts []nodeCount) {
	type size struct {
		schedule.Amounts
		gpuTypes uint8
	}
	index := map[size]int{}
	for _, node := range nodes {
		s := size{c.kinds[node].Amounts, gpuTypes[c.kinds[node].group]}
		if _, known := index[s]; !known {
			index[s], counts = len(counts), append(counts, nodeCount{node: node})
		}
		counts[index[s]].count++
	}
	return counts
}

// wantsWholeNodes reports whether a job's exclusive asks to share its nodes with no other job.
func wantsWholeNodes(exclusive string) bool {
	return exclusive != "" && exclusive != "user" && exclusive != "mcs"
}
