package packing

import (
	"slices"

	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay/policy/internal/fleet"
	"github.com/trace/trace/replay/policy/internal/queue"
)

// untried counts the attempts that a pass owes the parked kinds of a group.
//
// Where more than a few machines are freed at once, every kind that has room on one of them gets an
// attempt in its turn. Nearly all find the room gone, but a failed attempt uses up random numbers, and
// so what a seed gives depends on how many there were. A pass therefore wakes only the kinds that will
// succeed, and counts the others here.
type untried struct {
	rows  []row // in no order
	owed  int
	round int64 // the rows with this number are owed an attempt
}

// A row repeats what the count reads of a kind, to keep that in one place in memory.
type row struct {
	demand   platform.Resources
	place    queue.Place // of its head
	kind     *kind
	round    int64
	anywhere bool // it has no constraints
}

// The rounds of the rows that are owed nothing.
const (
	asleep = -1
	awake  = -2
)

func (u *untried) add(k *kind) {
	k.row = len(u.rows)
	u.rows = append(u.rows, row{k.task.Demand, k.head.Place(), k, asleep, k.id.constraints == 0})
}

func (u *untried) remove(k *kind) {
	last := len(u.rows) - 1
	u.rows[k.row] = u.rows[last]
	u.rows[k.row].kind.row = k.row
	u.rows = u.rows[:last]
}

func (u *untried) park(k *kind) { u.rows[k.row].round = asleep }

// wake is for a kind whose attempt will be made.
func (u *untried) wake(k *kind) {
	if u.rows[k.row].round == u.round {
		u.owed--
	}
	u.rows[k.row].round = awake
}

// An offer is the most that a machine has for the kinds of a group.
type offer struct {
	most    platform.Resources
	sure    bool // a kind without constraints has room if it asks for no more
	machine int32
}

// owe counts the sleeping kinds that have room on one of some machines.
func (u *untried) owe(machines *fleet.Fleet, offers []offer) {
	for i := range u.rows {
		r := &u.rows[i]
		if r.round == u.round || r.round == awake {
			continue
		}
		for j := range offers {
			if o := &offers[j]; fleet.Covers(&o.most, &r.demand) && (o.sure && r.anywhere || machines.Room(o.machine, &r.kind.task) > 0) {
				r.round = u.round
				u.owed++
				break
			}
		}
	}
}

// oweAttempts is given the machines on which more has just become free.
func (p *pending) oweAttempts(freed []int32) {
	if len(p.machines.Freed()) <= fewMachines || !p.machines.FailuresDraw() {
		return
	}
	if !p.owesAttempts {
		p.owesAttempts, freed = true, p.machines.Freed()
	}
	var offers []offer
	for _, g := range p.parked.groups {
		offers = offers[:0]
		for _, machine := range freed {
			vacancy := p.machines.Vacancy(machine)
			if most, known := vacancy.Most(g.reach); fleet.Covers(most, &g.least) {
				offers = append(offers, offer{*most, known && p.config.MaxPerMachine == 0, machine})
			}
		}
		if len(offers) > 0 {
			slices.SortFunc(offers, func(a, b offer) int { return slices.Compare(b.most[:], a.most[:]) }) // the likeliest first
			g.untried.owe(p.machines, offers)
		}
	}
}

// failOwedBefore makes the attempts that are owed to the kinds ahead of k.
func (p *pending) failOwedBefore(k *kind) {
	if !p.owesAttempts {
		return
	}
	next := p.standing(k)
	place := k.head.Place()
	ahead := func(r *row) bool {
		if p.moving == nil {
			return r.place.Before(place)
		}
		standing := p.standing(r.kind)
		return standing.Before(&next)
	}
	for _, g := range p.parked.groups {
		u := &g.untried
		if u.owed == 0 || !ahead(&u.rows[p.kindOf(queue.Head(&g.standIns)).row]) {
			continue
		}
		failed := 0
		for i := range u.rows {
			if r := &u.rows[i]; r.round == u.round && ahead(r) {
				r.round = asleep
				failed++
			}
		}
		u.owed -= failed
		p.machines.Fail(failed, g.reach)
	}
}

// failAllOwed makes the attempts that are still owed once no task can start.
func (p *pending) failAllOwed() {
	if !p.owesAttempts {
		return
	}
	for _, g := range p.parked.groups {
		p.machines.Fail(g.untried.owed, g.reach)
		g.untried.owed = 0
		g.untried.round++
	}
}
