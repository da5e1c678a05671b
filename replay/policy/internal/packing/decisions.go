package packing

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy/internal/active"
	"github.com/trace/trace/replay/policy/internal/fleet"
	"github.com/trace/trace/replay/policy/internal/queue"
	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/workload"
)

// The architectures, as Schwarzkopf et al. (2013) compare them.
const (
	Monolithic = "monolithic"
	Offers     = "offers"
	Shared     = "shared"
	Sampling   = "sampling"
)

// An Architecture says how many schedulers a cell has, how long they think, and how they share it.
type Architecture struct {
	Name       string // "" if decisions take no time, and there is one scheduler
	Schedulers int
	AssignBy   string // "turns", "user" or "queue"

	PerJob, PerTask schedule.Time // a decision takes the first, and the second for each task that is unplaced

	// With HasService, the jobs from a priority up take another time, and have a scheduler of their
	// own where there can be several.
	HasService      bool
	ServicePriority float64
	PerServiceJob   schedule.Time

	Conflicts string  // "fit" or "sequence"
	Commit    string  // "incremental" or "whole"
	Probes    float64 // for each task
}

const aDecision = "a decision"

// Deciders is the schedulers of one cell. Each takes one job at a time. It chooses machines as it
// begins to think, and claims them when it has done.
type Deciders struct {
	*Cell
	design Architecture
	all    []*decider
	due    []*decider // those that have done thinking at this instant
	turn   int

	open      map[SetID]*request // those that further tasks may join
	requests  queue.PerJob[*request]
	sequences []int64 // by machine, the tasks that it has been given
	capacity  resourceSums
	probes    *probes // nil unless the schedulers sample

	first, last schedule.Time // from the first arrival to the end of the last decision
}

type resourceSums = [len(fleet.Task{}.Demand)]float64

type decider struct {
	schedule.SchedulerLoad
	pending *pending // the first task of each request
	timer   *replay.Timer
	held    resourceSums // by its running tasks

	request   *request // that it thinks about, or nil
	machines  []int32  // that it has chosen
	sequences []int64  // theirs, as it saw them
}

// A request is the tasks of one job that are yet to be placed.
type request struct {
	id      SetID
	task    fleet.Task
	tasks   []*queue.Entry
	by      *decider
	arrived schedule.Time
	service bool
	decided bool // it has had a decision
}

// NewDeciders returns the schedulers of one replay.
func NewDeciders(cell *Cell, design Architecture) *Deciders {
	d := &Deciders{
		Cell: cell, design: design, open: map[SetID]*request{}, sequences: make([]int64, cell.Machines.Len()),
		capacity: cell.Machines.Total(), first: schedule.Never, last: schedule.Unknown,
	}
	for i := range max(1, design.Schedulers) {
		d.add(strconv.Itoa(i))
	}
	if design.HasService && design.Name != Monolithic {
		d.add("service")
	}
	if design.Name == Sampling {
		d.probes = newProbes(cell, design.Probes)
	}
	return d
}

func (d *Deciders) add(name string) {
	s := &decider{pending: newPending(d.Engine, d.config, d.Jobs, d.Machines)}
	s.Name, s.pending.mayWakeOne = name, false // a job that has room may still not start
	s.timer = d.Engine.NewTimer(func() bool {
		d.due = append(d.due, s)
		return true
	})
	d.all = append(d.all, s)
}

// Arrive implements [replay.Scheduler].
func (d *Deciders) Arrive(job *replay.Job) {
	e, id := d.Jobs.Arrive(job), d.SetOf(job)
	r := d.open[id]
	if r == nil {
		r = &request{id: id, task: d.Task(job), arrived: d.Engine.Now()}
		r.service = d.design.HasService && job.Priority() >= d.design.ServicePriority
		r.by, d.open[id] = d.assign(job, r.service), r
		r.by.Jobs++
		r.by.pending.add(e, r.task)
	}
	r.tasks, *d.requests.At(e) = append(r.tasks, e), r
	d.first = min(d.first, d.Engine.Now())
}

func (d *Deciders) assign(job *replay.Job, service bool) *decider {
	n := max(1, d.design.Schedulers)
	switch {
	case service:
		return d.all[len(d.all)-1]
	case d.design.AssignBy == "user":
		return d.all[max(0, job.Label(workload.User)-1)%n]
	case d.design.AssignBy == "queue":
		return d.all[max(0, job.Label(workload.Queue)-1)%n]
	}
	d.turn++
	return d.all[(d.turn-1)%n]
}

// End implements [replay.Scheduler].
func (d *Deciders) End(job *replay.Job) {
	d.Cell.End(job)
	(*d.requests.At(d.Jobs.Entries.Of(job))).hold(-1)
}

// hold counts tasks of a request in what its scheduler holds.
func (r *request) hold(tasks int) {
	for resource, amount := range r.task.Demand {
		r.by.held[resource] += float64(tasks) * float64(amount)
	}
}

// Pass implements [replay.Scheduler].
func (d *Deciders) Pass(replay.Step) {
	d.Jobs.BeginPass()
	for _, s := range d.all {
		s.pending.beginPass()
	}
	if d.probes != nil {
		d.probes.serve(d.Machines.Freed())
	}
	for _, s := range d.due {
		d.conclude(s)
	}
	d.due = d.due[:0]
	for again := true; again; {
		again = d.beginOne() || d.Jobs.EndPass()
	}
	d.Machines.ForgetFreed()
}

// beginOne has an idle scheduler take up a job, and reports whether one did.
func (d *Deciders) beginOne() bool {
	idle := d.all
	if d.design.Name == Offers {
		if slices.ContainsFunc(d.all, func(s *decider) bool { return s.request != nil }) {
			return false
		}
		idle = d.byDominantShare()
	}
	for _, s := range idle {
		if s.request != nil || s.pending.heads.Len() == 0 {
			continue
		}
		if begin := s.pending.first(d.Jobs, func(k *kind) func() { return d.findRoom(s, k) }); begin != nil {
			begin()
			return true
		}
	}
	return false
}

func (d *Deciders) byDominantShare() []*decider {
	share := func(s *decider) (dominant float64) {
		for r, held := range s.held {
			if d.capacity[r] > 0 {
				dominant = max(dominant, held/d.capacity[r])
			}
		}
		return dominant
	}
	return slices.SortedStableFunc(slices.Values(d.all), func(a, b *decider) int { return cmp.Compare(share(a), share(b)) })
}

// findRoom returns a function that begins the decision on a kind's first job, or nil if none of that
// job's tasks has room. A scheduler that samples does not look.
func (d *Deciders) findRoom(s *decider, k *kind) (begin func()) {
	r := *d.requests.At(k.head)
	var machines []int32
	if d.probes == nil {
		machines = d.Machines.ChooseMany(&r.task, len(r.tasks), s.pending.justWoken(k))
		if len(machines) == 0 {
			k.missing = 1
			return nil
		}
	}
	return func() {
		s.pending.take(k)
		s.request, s.machines, s.sequences = r, machines, s.sequences[:0]
		for _, machine := range machines {
			s.sequences = append(s.sequences, d.sequences[machine])
		}
		d.think(s, r)
	}
}

func (d *Deciders) think(s *decider, r *request) {
	now, perJob := d.Engine.Now(), d.design.PerJob
	if r.service {
		perJob = d.design.PerServiceJob
	}
	if !r.decided {
		delete(d.open, r.id)
		r.decided = true
		s.Waited += (now - r.arrived).Seconds()
	}
	takes := perJob + d.design.PerTask*schedule.Time(len(r.tasks))
	s.Decisions++
	s.Busy += takes.Seconds()
	d.last = max(d.last, now+takes)
	if takes == 0 {
		d.conclude(s)
	} else {
		s.timer.Set(now + takes)
	}
}

// conclude ends a decision. What it leaves unplaced goes back to the job's place in the queue.
func (d *Deciders) conclude(s *decider) {
	r := s.request
	s.request = nil
	if d.probes != nil {
		s.Commits++
		d.probes.reserve(r)
		return
	}
	granted := d.grant(s, r)
	if slices.Contains(granted, false) {
		s.Conflicts++
	} else {
		s.Commits++
	}
	for i, machine := range s.machines {
		if granted[i] {
			d.sequences[machine]++
			r.startNext(d.Cell, machine)
		}
	}
	if len(r.tasks) > 0 {
		s.pending.add(r.tasks[0], r.task)
	}
}

// grant returns which of a scheduler's claims succeed.
func (d *Deciders) grant(s *decider, r *request) []bool {
	granted := d.Machines.Fitting(&r.task, s.machines)
	if d.design.Conflicts == "sequence" {
		for i, machine := range s.machines {
			granted[i] = granted[i] && s.sequences[i] == d.sequences[machine]
		}
	}
	if d.design.Commit == "whole" && slices.Contains(granted, false) {
		clear(granted)
	}
	return granted
}

func (r *request) startNext(cell *Cell, machine int32) {
	cell.Start(r.tasks[0], &r.task, machine)
	r.tasks = r.tasks[1:]
	r.hold(1)
}

// Report implements [replay.Reporter].
func (d *Deciders) Report() (shares []schedule.Share, warnings []string) {
	loads := make([]schedule.SchedulerLoad, len(d.all))
	for i, s := range d.all {
		loads[i] = s.SchedulerLoad
		if d.first <= d.last {
			loads[i].Span = (d.last - d.first).Seconds()
		}
	}
	d.Engine.RecordSchedulers(loads)
	return d.Cell.Report()
}

// Why implements [replay.Explainer].
func (d *Deciders) Why(job *replay.Job) replay.Cause {
	r := *d.requests.At(d.Jobs.Entries.Of(job))
	thinking := slices.IndexFunc(d.all, func(s *decider) bool { return s.request != nil })
	switch s := r.by; {
	case s.request == r:
		return replay.Cause{Kind: aDecision, Detail: fmt.Sprintf("scheduler %s is deciding on its job", s.Name)}
	case d.probes != nil && r.decided:
		return replay.Cause{Kind: active.BehindAnother, Detail: "no machine that its job probed is ready for it"}
	case s.request != nil:
		return replay.Cause{Kind: aDecision, Detail: fmt.Sprintf("scheduler %s is deciding on job %d", s.Name, s.request.tasks[0].Job.ID())}
	case d.design.Name == Offers && thinking >= 0:
		return replay.Cause{Kind: aDecision, Detail: fmt.Sprintf("scheduler %s holds the offer", d.all[thinking].Name)}
	case s.pending.kindOf(r.tasks[0]).missing == 0:
		return active.Behind(queue.Head(s.pending.heads))
	}
	return d.WhyNoRoom(job)
}
