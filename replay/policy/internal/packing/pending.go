package packing

import (
	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy/internal/active"
	"github.com/trace/trace/replay/policy/internal/fleet"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/workload"
)

// pending holds the tasks that wait for a machine. Tasks of one kind fit on the same machines and
// never overtake each other, so only the first of each kind is in the queue. A kind that fits
// nowhere is parked until a machine that a task has left could take it. A pass then costs little,
// however many tasks wait.
type pending struct {
	engine   *replay.Engine
	machines *fleet.Fleet
	config   Config
	limited  bool          // there are limits per user
	starves  bool          // the oldest task may come to block all others
	ages     bool          // the oldest tasks may come to be first
	moving   *queue.Moving // nil if the order does not move
	heads    queue.Queue
	kinds    map[kindID]*kind
	byJob    queue.PerJob[*kind]
	parked   parked
	unfit    []*kind
	passes   int64

	// wakesOne is set while a kind that has room is sure to be able to start. Then only the first of
	// those that have room on a machine need wake, since it usually takes that room.
	wakesOne, mayWakeOne bool
	// owesAttempts is set from when this pass has more than a few freed machines. See [untried].
	owesAttempts bool
}

type kindID struct {
	demand      platform.Resources
	constraints int
	reach       float64
	job         int64 // only under max-per-machine
	lane        queue.LaneID
	sortKey     float64 // only under starve and ageing, so that the oldest task is the first of its kind
}

// A kind is interchangeable tasks, or one gang.
type kind struct {
	task    fleet.Task // for a gang of unlike tasks, one that fits wherever any of them does
	missing int        // while it is parked, how many more such tasks must find room
	wokenIn int64
	id      kindID
	head    *queue.Entry
	rest    queue.Ranked
	gang    *gang

	group   *group // nil unless it has been parked since it last started a task
	standIn *queue.Entry
	row     int // in its group's untried
}

func newPending(engine *replay.Engine, c Config, jobs *active.Jobs, machines *fleet.Fleet) *pending {
	return &pending{
		engine: engine, machines: machines, config: c, limited: jobs.Limits != nil, starves: jobs.Starves(), ages: jobs.HasSecondOrder(), moving: jobs.Lanes(),
		// A quota holds back a task and not its whole lane, so the scheduler applies quotas itself.
		heads: jobs.NewQueueWithoutQuotas(), kinds: map[kindID]*kind{}, parked: parked{byID: map[groupID]*group{}},
		mayWakeOne: c.Greedy && !c.Gang && !jobs.HasQuotas() && jobs.Limits == nil && !jobs.Starves() && !jobs.HasSecondOrder(),
	}
}

// kindOf returns nil for a task whose gang is not yet whole.
func (p *pending) kindOf(e *queue.Entry) *kind { return *p.byJob.At(e) }

// queued reports whether a kind's head is in the queue. Without backfilling, a parked one stays
// there and blocks the rest. Under starve it stays too, since it may come to block them.
func (p *pending) queued(k *kind) bool { return k.missing == 0 || !p.config.Greedy || p.starves }

func (p *pending) add(e *queue.Entry, task fleet.Task) {
	id := kindID{demand: task.Demand, constraints: e.Job.Label(workload.Constraints), reach: task.Reach}
	if p.config.MaxPerMachine > 0 {
		id.job = task.Job
	}
	if p.moving != nil {
		id.lane = p.moving.Lane(e)
	}
	if p.limited {
		id.lane.User = e.User()
	}
	if p.starves || p.ages {
		id.sortKey = e.SortKey
	}
	k := p.kinds[id]
	switch {
	case k == nil:
		k = &kind{task: task, id: id, head: e}
		p.kinds[id] = k
		p.heads.Push(e)
	case e.Before(k.head):
		if p.queued(k) {
			p.heads.Remove(k.head)
			p.heads.Push(e)
		}
		k.rest.Push(k.head)
		k.head = e
		p.parked.reorder(k)
	default:
		k.rest.Push(e)
	}
	*p.byJob.At(e) = k
}

// first offers the kinds to findRoom in order, and returns what that gives for the first with room, or
// nil. It parks those that findRoom has set missing for.
func (p *pending) first(jobs *active.Jobs, findRoom func(*kind) (start func())) (start func()) {
	p.heads.Rewind()
	for e := p.heads.Peek(&queue.Everything); e != nil; e = p.heads.Peek(&queue.Everything) {
		if k := p.kindOf(e); !jobs.OverQuota(e) {
			if k.missing == 0 {
				p.failOwedBefore(k)
				start = findRoom(k)
				if start == nil {
					p.unfit = append(p.unfit, k)
				}
			}
			if start != nil || !p.config.Greedy {
				break
			}
		}
		p.heads.Skip()
	}
	for _, k := range p.unfit {
		p.park(k)
	}
	p.unfit = p.unfit[:0]
	if start == nil {
		p.failAllOwed()
	}
	return start
}

// take removes a kind's head, which is about to start.
func (p *pending) take(k *kind) *queue.Entry {
	e := k.head
	p.heads.Remove(e)
	p.parked.remove(k)
	if k.rest.Len() > 0 {
		k.head = queue.Head(&k.rest)
		k.rest.Remove(k.head)
		p.heads.Push(k.head)
	} else if k.gang == nil {
		delete(p.kinds, k.id)
	}
	return e
}

func (p *pending) park(k *kind) {
	p.parked.add(k)
	if !p.queued(k) {
		p.heads.Remove(k.head)
	}
}

// fewMachines is how many freed machines are always worth a search of the parked kinds after every start.
const fewMachines = 4

// worthSearching reports whether those searches cost less than waking all kinds that may fit.
func (p *pending) worthSearching() bool {
	freed := len(p.machines.Freed())
	return freed <= fewMachines || freed*freed*len(p.parked.groups) <= 2*p.parked.kinds
}

// beginPass wakes the kinds that may fit now that some tasks have ended.
func (p *pending) beginPass() {
	p.passes++
	p.wakesOne, p.owesAttempts = p.mayWakeOne, false
	p.wakeAfter(p.machines.Freed())
}

// wakeAfter is for after each start, with the machines on which more has become free.
func (p *pending) wakeAfter(freed []int32) {
	if p.wakesOne {
		p.wakesOne = p.worthSearching()
		if p.wakesOne {
			p.oweAttempts(freed)
		}
		freed = p.machines.Freed()
	}
	for _, machine := range freed {
		if p.wakesOne {
			p.wakeFirst(machine)
		} else {
			p.wakeAll(machine)
		}
	}
}

// justWoken reports whether a kind fitted nowhere before the machines of this pass were freed.
func (p *pending) justWoken(k *kind) bool { return k.wokenIn == p.passes }

// wakeAll returns to the queue the kinds that a machine may have made room for.
func (p *pending) wakeAll(machine int32) {
	vacancy := p.machines.Vacancy(machine)
	for standIns, bound := range p.parked.within(&vacancy) {
		for k, room := p.nextWithRoom(standIns, bound, machine); k != nil; k, room = p.nextWithRoom(standIns, bound, machine) {
			if room >= k.missing {
				p.wake(k)
			} else {
				k.missing -= room
			}
		}
	}
}

// wakeFirst returns to the queue the first kind in order that a machine has room for.
func (p *pending) wakeFirst(machine int32) {
	vacancy := p.machines.Vacancy(machine)
	var first queue.Standing
	for standIns, bound := range p.parked.within(&vacancy) {
		var f queue.Standing
		if p.moving != nil && first.Entry != nil { // ranking its first kind is cheaper than searching a group
			f = p.standing(p.kindOf(standIns.Peek(&queue.Everything)))
			if !f.Before(&first) {
				continue
			}
		}
		if k, _ := p.nextWithRoom(standIns, bound, machine); k != nil {
			f = p.standing(k)
			if first.Entry == nil || f.Before(&first) {
				first = f
			}
		}
	}
	if first.Entry != nil {
		p.wake(p.kindOf(first.Entry))
	}
}

func (p *pending) standing(k *kind) queue.Standing {
	if p.moving == nil {
		return queue.Standing{Entry: k.head}
	}
	return queue.Standing{Rank: p.moving.Rank(k.head, p.engine.Now()), Entry: k.head}
}

// nextWithRoom moves a group's cursor past the next kind that is not awake and that a machine has room for.
func (p *pending) nextWithRoom(standIns *queue.Ranked, b *queue.Bound, machine int32) (k *kind, room int) {
	for e := standIns.Peek(b); e != nil; e = standIns.Peek(b) {
		standIns.Skip()
		if k := p.kindOf(e); k.missing > 0 {
			if room := p.machines.Room(machine, &k.task); room > 0 {
				return k, room
			}
		}
	}
	return nil, 0
}

func (p *pending) wake(k *kind) {
	if !p.queued(k) {
		p.heads.Push(k.head)
	}
	k.missing, k.wokenIn = 0, p.passes
	k.group.untried.wake(k)
}
