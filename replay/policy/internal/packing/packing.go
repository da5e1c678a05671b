// Package packing is the family of schedulers for machines with several resources, on each of which
// many tasks run side by side. It decides which task is next; package fleet chooses its machine.
package packing

import (
	"fmt"

	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy/internal/active"
	"github.com/trace/trace/replay/policy/internal/fleet"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
)

// Config says how tasks are packed.
type Config struct {
	Greedy        bool // a task that fits nowhere does not block those behind it
	Score         Score
	Sample        int  // how many of the machines that fit are scored; 0 for all
	Gang          bool // the tasks of a job start together
	MaxPerMachine int  // the most tasks of one job on a machine; 0 for any number

	Preempt       bool
	Resume        bool // an evicted task keeps the work it has done
	PreemptSample int  // how many machines a preemption compares
	// Reach returns the priority below which a task of some priority may evict others.
	Reach func(priority float64) float64
}

// The kinds of [replay.Cause] that only this family has.
const (
	tooLittle = "too little free"
	itsGang   = "its gang"
)

// A Scheduler is that of one replay. A pass starts the first task in order that can start, again
// and again until none can. Unless it is greedy, it looks no further than the first.
type Scheduler struct {
	*Cell
	pending *pending
	gangs   map[int64]*gang
}

// New returns the scheduler of one replay.
func New(engine *replay.Engine, c Config, jobs *active.Jobs) *Scheduler {
	cell := NewCell(engine, c, jobs)
	return &Scheduler{Cell: cell, pending: newPending(engine, c, jobs, cell.Machines), gangs: map[int64]*gang{}}
}

// Screen also rejects a gang that is too large.
func (s *Scheduler) Screen(job *replay.Job) schedule.Reason {
	if reason := s.Cell.Screen(job); reason != schedule.NoReason {
		return reason
	}
	if g := s.gangOf(job); g != nil && !g.feasible {
		return schedule.GangDoesNotFit
	}
	return schedule.NoReason
}

// Arrive implements [replay.Scheduler].
func (s *Scheduler) Arrive(job *replay.Job) {
	e := s.Jobs.Arrive(job)
	if g := s.gangOf(job); g != nil {
		s.join(g, e)
	} else {
		s.pending.add(e, s.Task(job))
	}
}

// Pass implements [replay.Scheduler].
func (s *Scheduler) Pass(replay.Step) {
	s.Jobs.BeginPass()
	s.pending.beginPass()
	for again := true; again; {
		again = s.startNext() || s.Jobs.EndPass()
	}
	s.Machines.ForgetFreed()
}

// startNext starts the first task or gang that can start, and reports whether there was one.
func (s *Scheduler) startNext() bool {
	start := s.pending.first(s.Jobs, s.findRoom)
	if start != nil {
		start()
	}
	return start != nil
}

// findRoom returns a function that starts a kind's first task. If there is no room it returns nil,
// and sets the kind's missing.
func (s *Scheduler) findRoom(k *kind) (start func()) {
	if k.gang != nil {
		return s.findRoomForGang(k)
	}
	onlyFreed := s.pending.justWoken(k)
	machine, fits := s.Machines.Choose(&k.task, onlyFreed)
	var victims []fleet.Occupant
	if !fits {
		machine, victims = s.Machines.Preempt(&k.task, onlyFreed)
		if len(victims) == 0 {
			k.missing = 1
			return nil
		}
	}
	return func() {
		e := s.pending.take(k)
		for _, victim := range victims {
			s.evict(s.Jobs.Entries[victim.ID])
		}
		s.Start(e, &k.task, machine)
		var freed []int32
		if len(victims) > 0 {
			freed = []int32{machine}
		}
		s.pending.wakeAfter(freed)
	}
}

// evict sends a task back to the place in the queue that it had.
func (s *Scheduler) evict(e *queue.Entry) {
	s.End(e.Job)
	s.Engine.Evict(e.Job, s.config.Resume)
	s.Jobs.Requeued(e)
	s.pending.add(e, s.Task(e.Job))
}

// Why implements [replay.Explainer].
func (s *Scheduler) Why(job *replay.Job) replay.Cause {
	e := s.Jobs.Entries.Of(job)
	if cause, held := s.Jobs.Held(e); held {
		return cause
	}
	k := s.pending.kindOf(e)
	if k == nil {
		return replay.Cause{Kind: itsGang, Detail: "some of its job's tasks are yet to be submitted"}
	}
	if starved, _ := queue.Starved(s.pending.heads); starved != nil && starved != e {
		return replay.Cause{Kind: active.BehindAnother, Detail: fmt.Sprintf("job %d is starving, and no other may start", starved.Job.ID())}
	}
	if head := s.firstNotHeld(); !s.config.Greedy && head != nil && head != e && (k.gang == nil || head != k.head) {
		return active.Behind(head)
	}
	if k.gang != nil {
		return replay.Cause{Kind: itsGang, Detail: fmt.Sprintf("its job's %d tasks do not fit together", len(k.gang.members))}
	}
	return s.WhyNoRoom(job)
}

func (s *Scheduler) firstNotHeld() *queue.Entry {
	heads := s.pending.heads
	e := queue.Head(heads)
	for ; e != nil && s.Jobs.OverQuota(e); e = heads.Peek(&queue.Everything) {
		heads.Skip()
	}
	return e
}
