package replay

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay/schedule"
)

// Nodes are the resources of a platform whose clusters are made of nodes. Its slices are indexed by
// node, stay current, and are not the caller's to change.
type Nodes struct {
	Layout   *platform.Layout
	Capacity []schedule.Amounts
	Free     []schedule.Amounts // what no job holds, whether or not the node is away

	engine   *Engine
	site     *platform.Site
	admitted *siteJobs
	pools    *clusters
	cluster  []int32       // by node
	calendar *nodeCalendar // nil if it is empty
	held     []nodeHold    // by slot
	parts    []schedule.Part
	leaves   []int32
}

// A nodeHold is the nodes of a running job.
type nodeHold struct {
	taken     bool // false once it has stopped
	request   *Request
	parts     []schedule.NodePart
	notBefore schedule.Time // when the nodes of all parts of its heterogeneous job are up
}

// A NodeStart says where a job is to start.
type NodeStart struct {
	Job     *Job
	Request *Request            // one of its [Job.Requests]
	Parts   []schedule.NodePart // in order of node, each made by [Request.Part]
}

func newNodes(e *Engine, p platform.Platform, pools *clusters) *Nodes {
	admitted := e.workload.site
	n := &Nodes{Layout: admitted.layout, engine: e, site: p.Site, admitted: admitted, pools: pools}
	for _, kind := range admitted.kinds {
		n.Capacity = append(n.Capacity, kind.Amounts)
		n.cluster = append(n.cluster, int32(p.Site.Nodes[kind.group].Cluster))
	}
	n.Free = slices.Clone(n.Capacity)
	if len(p.Site.Calendar) > 0 {
		n.calendar = newNodeCalendar(p.Site, n.Layout)
	}
	return n
}

// Nodes returns the platform's nodes, or nil if it has none.
func (e *Engine) Nodes() *Nodes { return e.nodes }

// ReadyAt returns when a job that is given a node now could begin on it: later than now if it must boot.
func (n *Nodes) ReadyAt(node int32) schedule.Time {
	if p := n.engine.power; p != nil && p.down != nil {
		return p.down.readyAt(node)
	}
	return n.engine.now
}

// bootDelay returns how long a job must wait for the last of some nodes to be up.
func (n *Nodes) bootDelay(parts []schedule.NodePart) (delay schedule.Time) {
	if n.engine.power == nil {
		return 0
	}
	for _, part := range parts {
		delay = max(delay, n.ReadyAt(part.Node)-n.engine.now)
	}
	return delay
}

// Requests returns what the job needs of each partition that it names and that could hold it, in its
// own order. It is empty unless the platform has nodes.
func (j *Job) Requests() []*Request {
	if j.nodes == nil {
		return nil
	}
	return j.nodes.admitted.requests[j.row]
}

// OnNodes returns the request that a job was last started with, and its parts. Do not change them.
func (j *Job) OnNodes() (*Request, []schedule.NodePart) {
	if j.nodes == nil || j.Slot() >= len(j.nodes.held) {
		return nil, nil
	}
	return j.nodes.held[j.slot].request, j.nodes.held[j.slot].parts
}

// Het returns the row of the first part of the heterogeneous job that this is a part of, and how many
// parts that has. They arrive one by one, and must start together. Any other job is its only part.
func (j *Job) Het() (first, parts int) {
	if j.nodes != nil && len(j.nodes.admitted.het) > 0 {
		if rows := j.nodes.admitted.het[j.row]; rows != nil {
			return int(rows[0]), len(rows)
		}
	}
	return int(j.row), 1
}

// HetRequests returns the [Job.Requests] of each part of a heterogeneous job, even of those yet to arrive.
func (n *Nodes) HetRequests(job *Job) (all [][]*Request) {
	for _, row := range n.admitted.het[job.row] {
		all = append(all, n.admitted.requests[row])
	}
	return all
}

// GPUs returns how many GPUs the job needs in all, on a platform with a site.
func (j *Job) GPUs() int { return int(valueAt(j.jobs.GPUs, j.row)) }

// Memory returns the MiB that the job asked for in all, or 0, on a platform with a site.
func (j *Job) Memory() int64 { return valueAt(j.jobs.Memory, j.row) }

// StartOnNodes is [Engine.Start] on a platform with nodes. It starts several jobs together or not at
// all, and the parts of a heterogeneous job must be in one call.
func (e *Engine) StartOnNodes(starts ...NodeStart) bool {
	err := e.tryStartOnNodes(starts...)
	if err != nil {
		e.Fail(err)
	}
	return err == nil
}

// tryStartOnNodes changes nothing if it returns an error.
func (e *Engine) tryStartOnNodes(starts ...NodeStart) error {
	n := e.nodes
	if n == nil {
		return errors.New("the platform has no nodes")
	}
	for i, s := range starts {
		if err := n.check(s, starts); err != nil {
			for _, taken := range starts[:i] {
				n.giveBack(taken.Job)
			}
			return fmt.Errorf("it cannot start job %d: %w", s.Job.ID(), err)
		}
		n.take(s)
	}
	var hetDelay schedule.Time
	for _, s := range starts {
		if _, parts := s.Job.Het(); parts > 1 {
			hetDelay = max(hetDelay, n.bootDelay(s.Parts))
		}
	}
	for _, s := range starts {
		if _, parts := s.Job.Het(); parts > 1 {
			n.hold(s.Job).notBefore = e.now + hetDelay
		}
		e.Start(s.Job, n.placement(s.Parts))
	}
	return nil
}

// EstimateOnNodes is [Engine.Estimate] for a start on nodes, with the time that they need to boot.
func (e *Engine) EstimateOnNodes(s NodeStart) schedule.Time {
	return e.lengthOnNodes(s, s.Job.estimate)
}

// RequestOnNodes is [Engine.EstimateOnNodes] for all the time that the job asks for, even where its
// estimate is a shorter prediction. The calendar goes by it.
func (e *Engine) RequestOnNodes(s NodeStart) schedule.Time {
	if e.predictions == nil {
		return e.EstimateOnNodes(s)
	}
	return e.lengthOnNodes(s, max(s.Job.estimate, s.Job.request+e.overhead))
}

func (e *Engine) lengthOnNodes(s NodeStart, estimate schedule.Time) schedule.Time {
	if len(e.idle) > 1 || e.speeds != nil || e.nodes.site.SwitchCost > 0 {
		estimate = scaled(estimate, e.stretch(s.Job, e.nodes.placement(s.Parts))*e.nodes.switchFactor(s.Parts))
	}
	if e.fetches && len(s.Parts) > 0 {
		wait, _ := e.fetch(s.Job, s.Parts[0].Node)
		estimate = min(estimate+wait, lastInstant)
	}
	return e.nodes.bootDelay(s.Parts) + estimate
}

// placement returns the CPUs that some parts have in each cluster. It is valid until the next call.
func (n *Nodes) placement(parts []schedule.NodePart) []schedule.Part {
	n.parts = n.parts[:0]
	for _, part := range parts {
		if last := len(n.parts) - 1; last >= 0 && n.parts[last].Cluster == n.cluster[part.Node] {
			n.parts[last].Procs += part.CPUs
		} else {
			n.parts = append(n.parts, schedule.Part{Cluster: n.cluster[part.Node], Procs: part.CPUs})
		}
	}
	return n.parts
}

// switchFactor returns how much longer a job takes for the leaf switches that it spans.
func (n *Nodes) switchFactor(parts []schedule.NodePart) float64 {
	if n.site.SwitchCost == 0 || len(parts) < 2 {
		return 1
	}
	n.leaves = n.leaves[:0]
	for _, part := range parts {
		n.leaves = append(n.leaves, n.Layout.Leaf[part.Node])
	}
	slices.Sort(n.leaves)
	return 1 + n.site.SwitchCost*float64(len(slices.Compact(n.leaves))-1)
}

func (n *Nodes) check(s NodeStart, together []NodeStart) error {
	job, r := s.Job, s.Request
	switch {
	case !n.engine.passing:
		return errors.New("jobs start only in a pass")
	case job.state != waiting || n.hold(job).taken:
		return errors.New("it is not waiting")
	case !slices.Contains(job.Requests(), r):
		return errors.New("the request is not one of its own")
	case r.Nodes > 0 && len(s.Parts) != int(r.Nodes):
		return fmt.Errorf("it needs %d nodes, and has %d", r.Nodes, len(s.Parts))
	case r.MaxNodes > 0 && len(s.Parts) > int(r.MaxNodes):
		return fmt.Errorf("it has %d nodes, and its partition allows %d", len(s.Parts), r.MaxNodes)
	}
	if first, missing := job.Het(); missing > 1 {
		for _, other := range together {
			if otherFirst, _ := other.Job.Het(); otherFirst == first {
				missing--
			}
		}
		if missing > 0 {
			return errors.New("the parts of a heterogeneous job start together")
		}
	}
	if err := n.checkParts(r, s.Parts); err != nil {
		return err
	}
	return n.checkCalendar(s)
}

func (n *Nodes) checkParts(r *Request, parts []schedule.NodePart) error {
	var cpus, gpus int64
	eligible := r.Eligible
	for _, part := range parts {
		at, found := 0, len(eligible) > 0 && eligible[0] == part.Node
		if !found {
			at, found = slices.BinarySearch(eligible, part.Node)
		}
		if !found {
			return fmt.Errorf("node %d is out of order, or not eligible for it", part.Node)
		}
		eligible = eligible[at+1:]
		free := n.Free[part.Node]
		for i, count := range part.GPUs {
			free.GPUs[i] = min(free.GPUs[i], max(count, 0))
		}
		if due, fits := r.Part(part.Node, part.CPUs, part.AllGPUs(), free); !fits || due != part || part.CPUs < 1 {
			return fmt.Errorf("its part %+v is not what it needs or does not fit node %s, which has %+v free", part.Amounts, n.Layout.Hosts[part.Node], n.Free[part.Node])
		}
		cpus, gpus = cpus+int64(part.CPUs), gpus+int64(part.AllGPUs())
	}
	if cpus != int64(r.CPUs) || gpus != int64(r.GPUs) {
		return fmt.Errorf("it needs %d CPUs and %d GPUs, and its parts have %d and %d", r.CPUs, r.GPUs, cpus, gpus)
	}
	return nil
}

func (n *Nodes) checkCalendar(s NodeStart) error {
	if n.calendar == nil {
		return nil
	}
	now := n.engine.now
	end := now + n.engine.RequestOnNodes(s)
	for _, part := range s.Parts {
		if until := n.Until(part.Node, s.Request); until <= now || until < end {
			return fmt.Errorf("node %s is away, or will be before the job is sure to end", n.Layout.Hosts[part.Node])
		}
	}
	return nil
}

func (n *Nodes) hold(job *Job) *nodeHold {
	for len(n.held) <= job.Slot() {
		n.held = append(n.held, nodeHold{})
	}
	return &n.held[job.slot]
}

func (n *Nodes) take(s NodeStart) {
	h := n.hold(s.Job)
	*h = nodeHold{taken: true, request: s.Request, parts: append(h.parts[:0], s.Parts...), notBefore: n.engine.now}
	n.add(h, -1)
}

func (n *Nodes) giveBack(job *Job) {
	h := n.hold(job)
	h.taken = false
	n.add(h, 1)
}

// add adds what a job holds to what is free, or with a sign of -1 takes it off.
func (n *Nodes) add(h *nodeHold, sign int32) {
	for _, part := range h.parts {
		held, free := h.request.Holds(part), &n.Free[part.Node]
		free.CPUs += sign * held.CPUs
		free.Memory += int64(sign) * held.Memory
		for i, count := range held.GPUs {
			free.GPUs[i] += int16(sign) * count
		}
	}
}

func (n *Nodes) claim(job *Job, placement []schedule.Part) error {
	if !n.hold(job).taken {
		return errors.New("the platform has nodes, so a job starts with StartOnNodes")
	}
	return n.pools.claim(job, placement)
}

func (n *Nodes) release(job *Job, placement []schedule.Part) {
	n.giveBack(job)
	n.pools.release(job, placement)
}

// record gives the schedule the nodes of a job's piece or only run, which has just ended.
func (n *Nodes) record(job *Job) {
	h := n.hold(job)
	n.engine.out.Allocate(int(job.row), schedule.Allocation{Partition: h.request.Partition, Parts: h.parts})
}

// screenHet returns why the scheduler rejects a heterogeneous job: for any one of its parts.
func (e *Engine) screenHet(job *Job) schedule.Reason {
	if reason := e.screener.Screen(job); reason != schedule.NoReason {
		return reason
	}
	for _, row := range e.nodes.admitted.het[job.row] {
		part := e.newJob(row)
		reason := e.screener.Screen(part)
		part.state, e.spare = gone, append(e.spare, part.slot)
		if reason != schedule.NoReason {
			return schedule.GangDoesNotFit
		}
	}
	return schedule.NoReason
}
