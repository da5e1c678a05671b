// Package fleet chooses machines for tasks: it filters those that fit, scores them and picks one.
// It knows nothing of queues or of time.
package fleet

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/trace/trace/platform"
)

// Rules say how a [Fleet] chooses.
type Rules struct {
	Score   Score // nil takes the first machine that fits
	Rotate  bool  // the search begins after the machine last chosen
	Sample  int   // how many of the machines that fit are scored; 0 for all
	PerJob  int   // the most tasks of one job on a machine; 0 for any number
	Victims int   // how many machines a preemption compares; 0 if nothing is evicted
}

// A Task is what the choice of a machine depends on.
type Task struct {
	Demand  platform.Resources
	Allowed Set     // the machines whose labels it accepts
	Job     int64   // matters only under [Rules.PerJob]
	Reach   float64 // it may evict the priorities below this
}

// A Machine is what a [Score] sees.
type Machine struct {
	Free    platform.Resources
	inverse [len(platform.Resources{})]float64 // of each capacity, or 0 where there is none
	Tasks   int32
	group   int32
}

// A Fleet is the machines of one replay. Callers know a machine by its index in the platform. In
// here it has a position, which is shuffled where a sample is a run of positions.
type Fleet struct {
	Rules
	groups          []platform.MachineGroup
	machines        []Machine // by position
	index, position []int32
	siblings        map[jobAt]int
	free            *supply
	all             Set
	occupancy

	freed    []int32 // indices
	freedSet Set

	random *rand.Rand
	next   int // the position after the last choice
	found  []int32
}

type jobAt struct {
	job int64
	at  int32
}

// New returns the machines of a platform, empty.
func New(p platform.Platform, rules Rules, random *rand.Rand) *Fleet {
	n := p.MachineCount()
	f := &Fleet{
		Rules: rules, groups: p.Machines, machines: make([]Machine, n), index: make([]int32, n), position: make([]int32, n),
		occupancy: newOccupancy(n), siblings: map[jobAt]int{}, all: newSet(n), freedSet: newSet(n), random: random,
	}
	if f.Sample >= n {
		f.Sample = 0
	}
	for at := range f.index {
		f.index[at] = int32(at)
		f.all.flip(int32(at))
	}
	if f.Sample > smallSample {
		random.Shuffle(n, func(a, b int) { f.index[a], f.index[b] = f.index[b], f.index[a] })
	}
	for at, index := range f.index {
		f.position[index] = int32(at)
	}
	f.install()
	return f
}

// Emptied returns the same machines in the same positions, with nothing on them and first fit as
// their rule. Tasks that [Fleet.ChooseAll] can place there, it can place here once all else has ended.
func (f *Fleet) Emptied() *Fleet {
	empty := &Fleet{
		Rules: Rules{PerJob: f.PerJob}, groups: f.groups, machines: make([]Machine, len(f.machines)), index: f.index, position: f.position,
		siblings: map[jobAt]int{}, all: f.all,
	}
	empty.install()
	return empty
}

func (f *Fleet) install() {
	positions := f.position
	for g, group := range f.groups {
		empty := Machine{Free: group.Capacity, group: int32(g)}
		for r, capacity := range group.Capacity {
			if capacity > 0 {
				empty.inverse[r] = 1 / float64(capacity)
			}
		}
		for _, at := range positions[:group.Count] {
			f.machines[at] = empty
		}
		positions = positions[group.Count:]
	}
	f.free = f.newSupply(math.Inf(-1))
}

// MatchingGroups returns, for each group of machines, whether its labels meet constraints such as
// "model=V100|A100 zone=a".
func MatchingGroups(groups []platform.MachineGroup, constraints string) []bool {
	matches := slices.Repeat([]bool{true}, len(groups))
	for constraint := range strings.FieldsSeq(constraints) {
		name, alternatives, _ := strings.Cut(constraint, "=")
		for g, group := range groups {
			value, has := group.Labels[name]
			matches[g] = matches[g] && has && slices.Contains(strings.Split(alternatives, "|"), value)
		}
	}
	return matches
}

// Matching returns the machines of those groups.
func (f *Fleet) Matching(constraints string) Set {
	matches := MatchingGroups(f.groups, constraints)
	set := newSet(len(f.machines))
	for at := range f.machines {
		if matches[f.machines[at].group] {
			set.flip(int32(at))
		}
	}
	return set
}

// hold counts a task in at a position, or with a sign of -1 out.
func (f *Fleet) hold(at int32, t *Task, sign int) {
	f.free.adjust(at, t.Demand, platform.Amount(-sign))
	f.machines[at].Free = f.free.amounts[at]
	f.machines[at].Tasks += int32(sign)
	if f.PerJob > 0 {
		key := jobAt{t.Job, at}
		f.siblings[key] += sign
		if f.siblings[key] == 0 {
			delete(f.siblings, key)
		}
	}
}

// Add puts a task on a machine that has room for it.
func (f *Fleet) Add(machine int32, t *Task, as Occupant) {
	at := f.position[machine]
	f.hold(at, t, 1)
	if f.Victims > 0 {
		f.moveIn(at, t, as)
	}
}

// Remove takes a task off its machine, which then counts as [Fleet.Freed].
func (f *Fleet) Remove(machine int32, t *Task, id int) {
	at := f.position[machine]
	f.hold(at, t, -1)
	if f.Victims > 0 {
		f.moveOut(at, id)
	}
	if !f.freedSet.has(at) {
		f.freedSet.flip(at)
		f.freed = append(f.freed, machine)
	}
}

// Freed returns the machines that a task has left since [Fleet.ForgetFreed]. A task that fitted
// nowhere at that time can fit only on those.
func (f *Fleet) Freed() []int32 { return f.freed }

// ForgetFreed empties [Fleet.Freed].
func (f *Fleet) ForgetFreed() {
	for _, machine := range f.freed {
		f.freedSet.flip(f.position[machine])
	}
	f.freed = f.freed[:0]
}

// Unused returns what is free on all machines together.
func (f *Fleet) Unused() (total [len(platform.Resources{})]float64) {
	for at := range f.machines {
		for r, amount := range f.machines[at].Free {
			total[r] += amount.Float()
		}
	}
	return total
}

// spreads reports whether one more task of t's job may run at a position.
func (f *Fleet) spreads(at int32, t *Task) bool {
	return f.PerJob == 0 || f.siblings[jobAt{t.Job, at}] < f.PerJob
}

func (f *Fleet) fits(at int32, t *Task) bool {
	return Covers(&f.free.amounts[at], &t.Demand) && t.Allowed.has(at) && f.spreads(at, t)
}

// A Vacancy tells quickly of most tasks that one machine has no room for them.
type Vacancy struct {
	free     platform.Resources
	lowest   float64 // priority among its occupants
	at       int32
	supplies []*supply
}

// Vacancy returns a machine's, which holds until a task comes or goes.
func (f *Fleet) Vacancy(machine int32) Vacancy {
	at := f.position[machine]
	return Vacancy{f.free.amounts[at], f.weakest[at].priority, at, f.supplies}
}

var boundless = platform.Resources{math.MaxInt64, math.MaxInt64, math.MaxInt64}

// Most returns the most that a task with a reach can ask for and have [Fleet.Room]. Unless it is
// known, that is only an upper bound.
func (v *Vacancy) Most(reach float64) (most *platform.Resources, known bool) {
	if reach <= v.lowest {
		return &v.free, true
	}
	for _, s := range v.supplies {
		if s.reach == reach {
			return &s.amounts[v.at], true
		}
	}
	return &boundless, false
}

// Room returns how many tasks like t a machine has room for, or 1 if it has room only by evictions.
func (f *Fleet) Room(machine int32, t *Task) int {
	at := f.position[machine]
	if !f.fits(at, t) {
		if f.couldClear(at, t) {
			return 1
		}
		return 0
	}
	room := math.MaxInt32
	for r, amount := range t.Demand {
		if amount > 0 {
			room = int(min(platform.Amount(room), f.machines[at].Free[r]/amount))
		}
	}
	return room
}
