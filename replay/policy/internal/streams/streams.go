// Package streams is the family of schedulers for stream processing. A workflow is a topology, whose
// tasks all run at once. The bytes on its edges are traffic, which a placement keeps within machines.
package streams

import (
	"errors"
	"fmt"

	"github.com/trace/trace/platform"
	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy/internal/active"
	"github.com/trace/trace/replay/policy/internal/fleet"
	"github.com/trace/trace/replay/policy/internal/packing"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/workload"
)

// The ways to place a topology.
const (
	Distance = "distance" // each task near the one before it, where it fits closely
	Traffic  = "traffic"  // machine by machine, the tasks that exchange most
	Place    = "place"    // each task by the cell's own rule, whatever its traffic
)

// maxTasks bounds a placement's work, which grows with the square of a topology's tasks.
const maxTasks = 10_000

// Config says how topologies are placed.
type Config struct {
	Rule   string
	Greedy bool // a topology that does not fit blocks nobody
}

// A Scheduler is that of one replay.
type Scheduler struct {
	*packing.Cell
	config     Config
	topologies []*topology // by the row of each task
	heads      queue.Queue // the first task of each topology whose tasks have all arrived
}

// A topology has its tasks in the trace's order.
type topology struct {
	rows     []int32
	stages   []int
	tasks    []*fleet.Task
	index    map[int32]int // by row
	feasible bool          // on the empty platform
	demand   amounts       // of all its tasks
	arrived  []*queue.Entry
}

type amounts = [len(platform.Resources{})]float64

// exceeds reports whether a topology asks for more than is unused, by more than any rounding.
func (t *topology) exceeds(unused *amounts) bool {
	for r, demand := range &t.demand {
		if demand > unused[r]*(1+1e-9) {
			return true
		}
	}
	return false
}

// New returns the scheduler of one replay.
func New(cell *packing.Cell, c Config) (*Scheduler, error) {
	if g := cell.Engine.Graph(); g == nil || !g.HasBytes() {
		return nil, errors.New("streams need the traffic between tasks: the columns workflow and either depends_on with parent_bytes, " +
			"or after_stages with stage_bytes, and --dependencies keep")
	}
	s := &Scheduler{Cell: cell, config: c, topologies: make([]*topology, cell.Engine.Graph().Tasks()), heads: cell.Jobs.NewQueue()}
	byWorkflow := map[int]*topology{}
	for job := range cell.Engine.Declared() {
		t := byWorkflow[job.Label(workload.Workflow)]
		if t == nil {
			t = &topology{index: map[int32]int{}}
			byWorkflow[job.Label(workload.Workflow)] = t
		}
		if len(t.rows) == maxTasks {
			return nil, fmt.Errorf("the workflow %q has more than %d tasks, the limit for a topology of streams", job.Text(workload.Workflow), maxTasks)
		}
		t.index[int32(job.Row())], s.topologies[job.Row()] = len(t.rows), t
		t.rows, t.stages, t.tasks = append(t.rows, int32(job.Row())), append(t.stages, job.Label(workload.Stage)), append(t.tasks, new(cell.Task(job)))
	}
	for _, t := range byWorkflow {
		_, missing := cell.Empty.ChooseAll(t.tasks)
		t.feasible = missing == 0
		for _, task := range t.tasks {
			for r, amount := range task.Demand {
				t.demand[r] += amount.Float()
			}
		}
	}
	return s, nil
}

// Screen also rejects the tasks of a topology that is too large.
func (s *Scheduler) Screen(job *replay.Job) schedule.Reason {
	reason := s.Cell.Screen(job)
	if reason == schedule.NoReason && !s.topologies[job.Row()].feasible {
		return schedule.GangDoesNotFit
	}
	return reason
}

// Arrive implements [replay.Scheduler].
func (s *Scheduler) Arrive(job *replay.Job) {
	t := s.topologies[job.Row()]
	t.arrived = append(t.arrived, s.Jobs.Arrive(job))
	if len(t.arrived) == len(t.rows) {
		s.heads.Push(t.arrived[0])
	}
}

// Pass implements [replay.Scheduler].
func (s *Scheduler) Pass(replay.Step) {
	s.Jobs.BeginPass()
	for again := true; again; {
		again = s.startNext() || s.Jobs.EndPass()
	}
	s.Machines.ForgetFreed()
}

// startNext starts the first topology that fits, and reports whether there was one.
func (s *Scheduler) startNext() bool {
	var unused *amounts // nil until a topology has not fitted
	s.heads.Rewind()
	for e := s.heads.Peek(&queue.Everything); e != nil; e = s.heads.Peek(&queue.Everything) {
		t := s.topologies[e.Job.Row()]
		if unused != nil && t.exceeds(unused) {
			s.heads.Skip()
			continue
		}
		if machines := s.place(t); machines != nil {
			s.heads.Remove(e)
			for _, member := range t.arrived {
				i := t.index[int32(member.Job.Row())]
				s.Start(member, t.tasks[i], machines[i])
			}
			return true
		}
		if !s.config.Greedy {
			break
		}
		if unused == nil {
			unused = new(s.Machines.Unused())
		}
		s.heads.Skip()
	}
	return false
}

// place returns a machine for each task, or nil. First fit decreasing decides whether a topology fits,
// and the cell's own placement stands in where the rule gets stuck.
func (s *Scheduler) place(t *topology) []int32 {
	plain, missing := s.Machines.ChooseAll(t.tasks)
	if missing > 0 || s.config.Rule == Place {
		return plain
	}
	trial := &trial{Scheduler: s, topology: t, machines: map[int]int32{}}
	if s.config.Rule == Distance {
		trial.byDistance()
	} else {
		trial.byTraffic()
	}
	complete := len(trial.machines) == len(t.tasks)
	for i, task := range t.tasks {
		if machine, placed := trial.machines[i]; placed {
			s.Machines.Remove(machine, task, 0)
		}
		if complete {
			plain[i] = trial.machines[i]
		}
	}
	return plain
}

// A trial is a placement in the making. Its tasks hold their machines until it is over.
type trial struct {
	*Scheduler
	*topology
	machines map[int]int32 // by task
}

func (t *trial) put(task int, machine int32) {
	t.machines[task] = machine
	t.Machines.Add(machine, t.tasks[task], fleet.Occupant{})
}

// Why implements [replay.Explainer].
func (s *Scheduler) Why(job *replay.Job) replay.Cause {
	const kind = "its topology"
	t := s.topologies[job.Row()]
	if len(t.arrived) < len(t.rows) {
		return replay.Cause{Kind: kind, Detail: "some of its tasks are yet to be submitted"}
	}
	if head := queue.Head(s.heads); !s.config.Greedy && head != t.arrived[0] {
		return active.Behind(head)
	}
	return replay.Cause{Kind: kind, Detail: fmt.Sprintf("its %d tasks do not fit together", len(t.rows))}
}
