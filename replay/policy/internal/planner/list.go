package planner

import (
	"cmp"
	"slices"

	"github.com/trace/trace/internal/minheap"
	"github.com/trace/trace/replay/schedule"
)

// HEFT and CPOP are from Topcuoglu, Hariri and Wu, "Performance-effective and low-complexity task
// scheduling for heterogeneous computing", IEEE TPDS 13(3), 2002.

// ranks are lengths of paths by mean costs. They are sums over the processors and not means, so that
// paths of equal length tie exactly.
type ranks struct {
	cost, upward, downward []float64 // by node
	next                   []int32   // the child on the longest path from a node, or -1
}

func newRanks(nodes int) *ranks {
	return &ranks{
		cost: make([]float64, nodes), upward: make([]float64, nodes), downward: make([]float64, nodes),
		next: slices.Repeat([]int32{-1}, nodes),
	}
}

// meanCost is over the processors of the hosts that can run a task.
func (p *plan) meanCost(node int32) float64 {
	if !p.runs(node) {
		return 0
	}
	var sum, weight float64
	for host, w := range p.weights {
		if p.canRun(host, node) {
			sum, weight = sum+w*float64(p.runTime(int(node), host)), weight+w
		}
	}
	return sum * (p.weight / weight)
}

// edgeCost is that of the edge from a node's parent of that index.
func (p *plan) edgeCost(node int32, i int) float64 {
	delay := p.thinkTime(node)
	if p.movesData() {
		delay = max(delay, p.transferTime(p.graph.Bytes(node)[i]))
	}
	return p.weight * float64(delay)
}

// rank ranks some nodes, of which each comes after its parents.
func (r *ranks) rank(p *plan, nodes []int32) {
	for _, node := range nodes {
		r.cost[node] = p.meanCost(node)
		for i, parent := range p.graph.Parents(node) {
			r.downward[node] = max(r.downward[node], r.downward[parent]+r.cost[parent]+p.edgeCost(node, i))
		}
	}
	for _, node := range slices.Backward(nodes) {
		r.upward[node] += r.cost[node]
		for i, parent := range p.graph.Parents(node) {
			if path := p.edgeCost(node, i) + r.upward[node]; path >= r.upward[parent] {
				r.upward[parent], r.next[parent] = path, node
			}
		}
	}
}

// planHEFT takes the tasks by falling upward rank.
func (s *Scheduler) planHEFT(workflows [][]int32) {
	s.planByPriority(workflows, func(row int32) float64 { return s.ranks.upward[row] }, nil)
}

// planCPOP takes them by the longest path through them, and gives each workflow's critical path to one host.
func (s *Scheduler) planCPOP(workflows [][]int32) {
	pinned, paths := map[int32]int{}, map[int]int{} // by row, and by host
	for _, nodes := range workflows {
		path := s.criticalPath(nodes)
		if host := s.plan.fastestFor(path, s.engine.Now(), paths); host != noHost {
			paths[host]++
			for _, row := range path {
				pinned[row] = host
			}
		}
	}
	s.planByPriority(workflows, func(row int32) float64 { return s.ranks.upward[row] + s.ranks.downward[row] }, pinned)
}

func (s *Scheduler) criticalPath(nodes []int32) (tasks []int32) {
	r := s.ranks
	first := slices.MaxFunc(nodes, func(a, b int32) int { return cmp.Compare(r.upward[a], r.upward[b]) })
	for node := first; node >= 0; node = r.next[node] {
		if s.plan.runs(node) {
			tasks = append(tasks, node)
		}
	}
	return tasks
}

// fastestFor returns the host that runs all of some tasks in the least time, if any can run them all. Ties go
// to the host that has room for good soonest, and then to that with the fewest paths that are yet to be booked.
// Otherwise one of several like hosts would get every workflow's.
func (p *plan) fastestFor(tasks []int32, now schedule.Time, paths map[int]int) int {
	fastest, leastTotal, leastFree := noHost, 0.0, now
	for host := range p.profiles {
		if len(tasks) == 0 || slices.ContainsFunc(tasks, func(row int32) bool { return !p.canRun(host, row) }) {
			continue
		}
		total, free := 0.0, now
		for _, row := range tasks {
			total += float64(p.runTime(int(row), host))
			free = max(free, p.profiles[host].afterLast(now, p.demand(row)))
		}
		if fastest == noHost || cmp.Or(cmp.Compare(total, leastTotal), cmp.Compare(free, leastFree), cmp.Compare(paths[host], paths[fastest])) < 0 {
			fastest, leastTotal, leastFree = host, total, free
		}
	}
	return fastest
}

// planByPriority books, each time, the task of highest priority among those whose parents are placed.
func (s *Scheduler) planByPriority(workflows [][]int32, priority func(row int32) float64, pinned map[int32]int) {
	p := s.plan
	var ready minheap.Heap[readyTask]
	free := func(row int32) { ready.Push(readyTask{row, priority(row)}) }
	for _, nodes := range workflows {
		p.open(nodes, free)
	}
	for len(ready) > 0 {
		row := ready.Pop().row
		if host, onPath := pinned[row]; onPath {
			p.book(p.on(host, row, p.ready(row), true), free)
		} else {
			p.book(p.best(row, p.ready(row), true), free)
		}
	}
}

type readyTask struct {
	row      int32
	priority float64
}

func (t readyTask) Before(other readyTask) bool {
	return t.priority > other.priority || t.priority == other.priority && t.row < other.row
}
