package replay

import (
	"cmp"
	"slices"

	"github.com/trace/trace/replay/internal/plain"
	"github.com/trace/trace/replay/schedule"
)

// A plainLoop is the engine and the scheduler in one, for the case of package plain. It knows a job by
// its row alone. The tests hold it to the general loop.
type plainLoop struct {
	*Engine
	policy  plain.Policy
	rows    []int32 // in order of arrival
	arrived int32
	idle    int32

	queue *plain.Queue
	head  int32 // the first job that waits, among the arrivals
	stale bool  // a job has ended since the last pass

	running  plain.Running
	unlisted []int32       // the jobs started since the last look ahead; many end before the next
	shadow   schedule.Time // of the head, or Unknown until it is needed
	spare    int32

	due []end
}

// newPlainLoop returns nil unless the policy, the platform and the jobs are all plain.
func (e *Engine) newPlainLoop() *plainLoop {
	scheduler, plainPolicy := e.scheduler.(plain.Scheduler)
	p := e.settings.Platform
	plainPlatform := len(p.Clusters) == 1 && p.Procs() <= plain.MaxProcs && p.Site == nil && e.speeds == nil && !e.localities
	_, recorded := e.arrivals.(*recordedArrivals)
	plainJobs := recorded && e.jobs.Graph == nil && e.bundles == nil && len(e.jobs.Components.Values) == 0
	if !plainPolicy || !plainPlatform || !plainJobs {
		return nil
	}
	return &plainLoop{
		Engine: e, policy: scheduler.Plain(), rows: e.workload.arrivals, idle: e.idle[0], queue: plain.NewQueue(e.idle[0]),
		shadow: schedule.Unknown,
	}
}

func (l *plainLoop) run() {
	for l.err == nil {
		l.now = min(l.nextEnd(), l.nextArrival)
		switch {
		case l.now == schedule.Never:
			return
		case l.workload.options.EventTies:
			l.stepByEvent()
		default:
			l.stepByInstant()
		}
	}
}

// stepByInstant makes its pass before the arrivals, and then looks at each of those. That comes to
// the same, since a pass looks at each job once and in order.
func (l *plainLoop) stepByInstant() {
	for l.nextEnd() == l.now {
		l.finish(l.ends[0])
		l.ends.pop()
	}
	l.pass()
	for l.nextArrival == l.now {
		l.arrive()
	}
}

func (l *plainLoop) stepByEvent() {
	l.due = l.due[:0]
	for l.nextEnd() == l.now {
		l.due = append(l.due, l.ends[0])
		l.ends.pop()
	}
	if len(l.due) > 1 {
		slices.SortFunc(l.due, func(a, b end) int { return cmp.Compare(a.serial, b.serial) })
	}
	for _, due := range l.due {
		if l.estimatedEnd(due.slot) == l.now {
			l.finish(due)
		}
	}
	for l.nextArrival == l.now {
		l.arrive()
	}
	for _, due := range l.due {
		if l.estimatedEnd(due.slot) != l.now {
			l.finish(due)
		}
		l.pass()
	}
}

func (l *plainLoop) estimatedEnd(row int32) schedule.Time {
	return l.out.Start[row] + l.jobs.Estimate[row]
}

func (l *plainLoop) arrive() {
	arrival, row := l.arrived, l.rows[l.arrived]
	l.arrived++
	l.nextArrival = schedule.Never
	if int(l.arrived) < len(l.rows) {
		l.nextArrival = l.jobs.Submit[l.rows[l.arrived]]
	}
	if l.jobs.Marks[row].Has(schedule.Oversize) {
		l.out.Reason[row] = schedule.LargerThanPlatform
		l.countFinished()
		return
	}
	l.pass()
	size, estimate := l.jobs.Size[row], l.jobs.Estimate[row]
	switch {
	case size <= l.idle && l.waiting == 0:
		l.start(row)
	case size <= l.idle && l.policy.Backfills && (estimate <= l.untilShadow() || size <= l.spare):
		l.backfill(row)
	default:
		if l.waiting == 0 {
			l.head, l.shadow = arrival, schedule.Unknown
		}
		l.waiting++
		if l.policy.Backfills {
			l.queue.Push(arrival, size, estimate)
		}
	}
}

func (l *plainLoop) pass() {
	if l.stale && l.waiting > 0 {
		l.startFromHead()
		l.startBehindHead()
	}
	l.stale = false
}

func (l *plainLoop) startFromHead() {
	for l.waiting > 0 {
		row := l.rows[l.head]
		if l.out.Start[row] == schedule.Unknown && l.out.Reason[row] == schedule.NoReason {
			if l.jobs.Size[row] > l.idle {
				return
			}
			if l.policy.Backfills {
				l.queue.RemoveFirst(l.jobs.Size[row])
			}
			l.waiting--
			l.start(row)
		}
		l.head++
	}
}

func (l *plainLoop) startBehindHead() {
	for l.policy.Backfills && l.waiting > 1 && l.queue.Smallest() <= l.idle {
		short := l.untilShadow()
		arrival, found := l.queue.Take(l.idle, l.spare, short)
		if !found {
			return
		}
		l.waiting--
		l.backfill(l.rows[arrival])
	}
}

// untilShadow returns how long it is until the head will fit, and makes spare current.
func (l *plainLoop) untilShadow() schedule.Time {
	if l.shadow == schedule.Unknown {
		for _, row := range l.unlisted {
			if l.out.End[row] == schedule.Unknown {
				l.running.Add(l.estimatedEnd(row), l.jobs.Size[row])
			}
		}
		l.unlisted = l.unlisted[:0]
		l.shadow, l.spare = l.running.Shadow(l.jobs.Size[l.rows[l.head]] - l.idle)
	}
	return l.shadow - l.now
}

func (l *plainLoop) backfill(row int32) {
	if l.jobs.Estimate[row] > l.shadow-l.now {
		l.spare -= l.jobs.Size[row]
	}
	l.start(row)
}

func (l *plainLoop) start(row int32) {
	if l.jobs.Estimate[row] >= lastInstant-max(l.now, 0) {
		l.failTooLate(l.jobs.ID[row])
	}
	l.idle -= l.jobs.Size[row]
	l.out.Start[row] = l.now
	l.starts++
	l.ends.push(end{at: l.now + l.jobs.RunTime[row], serial: uint32(l.starts), slot: row})
	if l.policy.Backfills {
		l.unlisted = append(l.unlisted, row)
	}
}

func (l *plainLoop) finish(due end) {
	row := due.slot
	l.idle += l.jobs.Size[row]
	l.out.End[row] = l.now
	if l.jobs.Marks[row].Has(schedule.Overrun) {
		l.out.Reason[row] = schedule.ReachedEstimate
	}
	if listed := l.starts - int64(len(l.unlisted)); l.policy.Backfills && int64(due.serial) <= listed {
		l.running.Remove(l.estimatedEnd(row), l.jobs.Size[row])
	}
	l.stale, l.shadow = true, schedule.Unknown
	l.countFinished()
}
