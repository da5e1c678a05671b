package fleet

import (
	"math"
	"slices"
)

// Up to smallSample machines are drawn one by one, each that fits as likely as any other. A larger
// sample is a run of the shuffled machines, from a random one on.
const smallSample = 16

// Choose returns the machine that a task gets. With onlyFreed the caller knows that it can fit
// only on those in [Fleet.Freed].
func (f *Fleet) Choose(t *Task, onlyFreed bool) (machine int32, ok bool) {
	candidates := f.candidates(t, onlyFreed)
	if len(candidates) == 0 {
		return 0, false
	}
	at := candidates[0]
	if f.Score != nil && len(candidates) > 1 {
		least := math.Inf(1)
		for _, other := range candidates {
			if score := f.Score(&f.machines[other], t); score < least {
				at, least = other, score
			}
		}
	}
	f.next = (int(at) + 1) % len(f.machines)
	return f.index[at], true
}

// FailuresDraw reports whether a search that finds no machine among the freed ones uses up random numbers.
func (f *Fleet) FailuresDraw() bool {
	return f.Sample > smallSample || f.Victims > 0 && f.Victims < len(f.machines)
}

// Fail uses up the random numbers of so many such searches, for tasks of one reach.
func (f *Fleet) Fail(searches int, reach float64) {
	draws := 0
	if f.Sample > smallSample {
		draws += searches
	}
	if reach > f.lowest && f.Victims < len(f.machines) {
		draws += searches
	}
	for range draws {
		f.random.IntN(len(f.machines))
	}
}

func (f *Fleet) candidates(t *Task, onlyFreed bool) []int32 {
	switch n := len(f.machines); {
	case f.Sample > smallSample:
		return f.search(f.free, t, onlyFreed, f.random.IntN(n), f.Sample)
	case f.Sample > 0:
		return f.draw(t, onlyFreed)
	case f.Score != nil:
		return f.search(f.free, t, onlyFreed, 0, n)
	case f.Rotate:
		return f.search(f.free, t, onlyFreed, f.next, 1)
	}
	return f.search(f.free, t, onlyFreed, 0, 1)
}

// draw returns a uniform sample of the machines that fit. It guesses while many do.
func (f *Fleet) draw(t *Task, onlyFreed bool) []int32 {
	f.found = f.found[:0]
	for guesses := 8 * (f.Sample + 1); guesses > 0 && !onlyFreed; guesses-- {
		if at := int32(f.random.IntN(len(f.machines))); f.fits(at, t) && !slices.Contains(f.found, at) {
			f.found = append(f.found, at)
			if len(f.found) == f.Sample {
				return f.found
			}
		}
	}
	all := f.search(f.free, t, onlyFreed, 0, len(f.machines))
	drawn := all[:min(f.Sample, len(all))]
	for i := range drawn {
		j := i + f.random.IntN(len(all)-i)
		all[i], all[j] = all[j], all[i]
	}
	return drawn
}

// ChooseAll returns a machine for each of several tasks that start together, or else how many of
// them were left when one found no room. Whether they fit is decided by first fit decreasing, which
// gives one answer for one state. Its placement stands in where placing them by the rules gets stuck.
func (f *Fleet) ChooseAll(tasks []*Task) (machines []int32, missing int) {
	order := make([]int, len(tasks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return slices.Compare(tasks[b].Demand[:], tasks[a].Demand[:]) })
	machines, missing = f.try(tasks, order, f.firstFit)
	if missing > 0 {
		return nil, missing
	}
	if chosen, stuck := f.try(tasks, order, func(t *Task) (int32, bool) { return f.Choose(t, false) }); stuck == 0 {
		return chosen, 0
	}
	return machines, 0
}

func (f *Fleet) firstFit(t *Task) (machine int32, ok bool) {
	if found := f.search(f.free, t, false, 0, 1); len(found) > 0 {
		return f.index[found[0]], true
	}
	return 0, false
}

// try places tasks one after another, and takes them all off again.
func (f *Fleet) try(tasks []*Task, order []int, choose func(*Task) (int32, bool)) (machines []int32, missing int) {
	machines = make([]int32, len(tasks))
	placed := 0
	for _, i := range order {
		machine, ok := choose(tasks[i])
		if !ok {
			break
		}
		machines[i] = machine
		f.hold(f.position[machine], tasks[i], 1)
		placed++
	}
	for _, i := range order[:placed] {
		f.hold(f.position[machines[i]], tasks[i], -1)
	}
	return machines, len(tasks) - placed
}

// ChooseMany returns machines for up to n tasks like t, as if each were placed before the next.
func (f *Fleet) ChooseMany(t *Task, n int, onlyFreed bool) (machines []int32) {
	for len(machines) < n {
		machine, ok := f.Choose(t, onlyFreed)
		if !ok {
			break
		}
		machines = append(machines, machine)
		f.hold(f.position[machine], t, 1)
	}
	for _, machine := range machines {
		f.hold(f.position[machine], t, -1)
	}
	return machines
}

// Fitting returns, for each of some machines in turn, whether one more task like t still fits on it.
func (f *Fleet) Fitting(t *Task, machines []int32) []bool {
	fits := make([]bool, len(machines))
	for i, machine := range machines {
		fits[i] = f.Fits(machine, t)
		if fits[i] {
			f.hold(f.position[machine], t, 1)
		}
	}
	for i, machine := range machines {
		if fits[i] {
			f.hold(f.position[machine], t, -1)
		}
	}
	return fits
}

// Fits reports whether a machine has room for a task.
func (f *Fleet) Fits(machine int32, t *Task) bool { return f.fits(f.position[machine], t) }

// Len returns the number of machines.
func (f *Fleet) Len() int { return len(f.machines) }
