package packing

import (
	"iter"
	"math"

	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay/policy/internal/fleet"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// parked finds, among the kinds that fitted nowhere, those that one machine may have room for. A
// kind stays in it when it wakes, since it often finds the room gone, and leaves when it starts a task.
type parked struct {
	groups []groupBound
	byID   map[groupID]*group
	kinds  int
}

// The kinds of a group may evict the same tasks, and never overtake each other.
type groupID struct {
	reach float64
	lane  queue.LaneID
}

// A group has a stand-in for the head of each kind, in order. A queue searches by size and estimate,
// so a stand-in has its CPU for the one and its memory for the other.
type group struct {
	id       groupID
	index    int
	standIns queue.Ranked
	untried  untried
}

// A groupBound rules out most groups without a visit to them.
type groupBound struct {
	least platform.Resources // no kind asks for less
	reach float64
	*group
}

// sizeOf never gives a larger amount a smaller size.
func sizeOf(cpu platform.Amount) int32 { return int32(math.Float32bits(float32(cpu))) }

func (p *parked) add(k *kind) {
	if k.group != nil {
		k.group.untried.park(k)
		return
	}
	id, demand := groupID{k.task.Reach, k.id.lane}, k.task.Demand
	g := p.byID[id]
	if g == nil {
		g = &group{id: id, index: len(p.groups)}
		p.byID[id], p.groups = g, append(p.groups, groupBound{demand, id.reach, g})
	}
	least := &p.groups[g.index].least
	for r := range least {
		least[r] = min(least[r], demand[r])
	}
	if k.standIn == nil {
		k.standIn = new(queue.Entry)
	}
	k.group = g
	g.pushStandIn(k)
	g.untried.add(k)
	p.kinds++
}

func (g *group) pushStandIn(k *kind) {
	*k.standIn = queue.Entry{
		SortKey: k.head.SortKey, Arrival: k.head.Arrival, Slot: k.head.Slot,
		Size: sizeOf(k.task.Demand[platform.CPU]), Estimate: schedule.Time(k.task.Demand[platform.Memory]), Shape: queue.Unnumbered,
	}
	g.standIns.Push(k.standIn)
}

// reorder is for a kind that has a new head.
func (p *parked) reorder(k *kind) {
	if k.group != nil {
		k.group.standIns.Remove(k.standIn)
		k.group.pushStandIn(k)
		k.group.untried.rows[k.row].place = k.head.Place()
	}
}

func (p *parked) remove(k *kind) {
	g := k.group
	if g == nil {
		return
	}
	g.standIns.Remove(k.standIn)
	g.untried.remove(k)
	k.group = nil
	p.kinds--
	if g.standIns.Len() == 0 {
		last := p.groups[len(p.groups)-1]
		p.groups[g.index], last.index = last, g.index
		p.groups = p.groups[:len(p.groups)-1]
		delete(p.byID, g.id)
	}
}

// within yields the groups that may have a kind for a vacancy, each with the bound on its stand-ins.
func (p *parked) within(vacancy *fleet.Vacancy) iter.Seq2[*queue.Ranked, *queue.Bound] {
	return func(yield func(*queue.Ranked, *queue.Bound) bool) {
		var bound queue.Bound
		for i := range p.groups {
			g := &p.groups[i]
			most, _ := vacancy.Most(g.reach)
			if !fleet.Covers(most, &g.least) {
				continue
			}
			bound.Size, bound.Estimate, bound.Spare = sizeOf(most[platform.CPU]), schedule.Time(most[platform.Memory]), -1
			g.standIns.Rewind()
			if !yield(&g.standIns, &bound) {
				return
			}
		}
	}
}
