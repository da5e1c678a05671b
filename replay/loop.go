package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/trace/trace/replay/schedule"
)

const (
	// maxIdleWakes is how often in a row a scheduler may be woken with nothing running and nothing
	// left to arrive, before it is taken to wait for ever.
	maxIdleWakes = 1_000_000
	progressStep = 1024
)

func (e *Engine) run() (*schedule.Schedule, error) {
	defer e.end(false) // after a panic
	e.followCalendar()
	e.out = schedule.New(e.settings, e.jobs)
	e.nextArrival = e.arrivals.next()
	if l := e.newPlainLoop(); l != nil {
		l.run()
	} else {
		e.loop()
	}
	if e.err == nil && e.waiting > 0 {
		e.failWaiting()
	}
	e.end(e.err == nil)
	if e.err != nil {
		return nil, e.err
	}
	e.reportProgress(e.finished % progressStep)
	e.pieces.writeTo(e.out)
	if e.streams && e.outputs != nil {
		e.countTraffic()
	}
	if e.power != nil {
		e.power.writeTo(e.out)
	}
	if e.reporter != nil {
		e.out.Shares, e.out.Warnings = e.reporter.Report()
	}
	e.out.Warnings = append(e.out.Warnings, e.warnings...)
	if users, react := e.arrivals.(*feedbackArrivals); react {
		users.writeTo(e.out)
	}
	return e.out, nil
}

// loop goes from instant to instant until nothing more can happen.
func (e *Engine) loop() {
	eventTies := e.workload.options.EventTies
	if e.sharing != nil {
		e.out.Tallies = make([]schedule.Tally, e.jobs.Len())
		eventTies = false // a pass between two ends of one instant could suspend a job that is done
	}
	for idleWakes := 0; e.err == nil && idleWakes < maxIdleWakes; {
		if e.movesEnds {
			e.dropMovedEnds()
		}
		event, alarm := min(e.nextEnd(), e.nextArrival), min(e.wake, e.nextTimer)
		if event == schedule.Never {
			if e.waiting == 0 || alarm == schedule.Never {
				break
			}
			idleWakes++
		} else {
			idleWakes = 0
		}
		if e.sharing != nil {
			e.countIdle(min(event, alarm))
		}
		e.now = min(event, alarm)
		if e.nextTimer == e.now {
			e.fireTimers()
		}
		if eventTies {
			e.stepByEvent()
		} else {
			e.stepByInstant()
		}
	}
}

// stepByInstant handles all ends, then all arrivals, then one pass. A job of zero length that the
// pass starts ends in the next step, which is at the same instant.
func (e *Engine) stepByInstant() {
	ended := e.nextEnd() == e.now
	if ended {
		for _, job := range e.dueJobs() {
			e.finish(job)
		}
	}
	changed := ended || e.wake == e.now
	for e.nextArrival == e.now {
		changed = e.arrive() || changed
	}
	if changed {
		e.pass(ended)
	}
}

// stepByEvent frees the jobs that end exactly at their estimate, and then follows each arrival and
// each end with a pass. On machines it frees all, or a pass could evict a task that has done its work.
func (e *Engine) stepByEvent() {
	ended := e.dueJobs()
	for i, job := range ended {
		if job.estimatedEnd == e.now || e.free != nil {
			e.finish(job)
			ended[i] = nil
		}
	}
	for e.nextArrival == e.now {
		if e.arrive() {
			e.pass(false)
		}
	}
	for _, job := range ended {
		if job != nil && job.state == ending { // else an earlier pass has evicted it
			e.finish(job)
		}
		e.pass(true)
	}
	if e.wake == e.now {
		e.pass(false)
	}
}

// pass runs a scheduling pass, and another whenever its starts have changed other jobs' rates.
func (e *Engine) pass(ended bool) {
	step := Step{Ended: ended, Woken: e.wake == e.now, Rescaled: e.links != nil && e.rescale()}
	if e.predictions != nil && e.predictions.takeCorrected() {
		step.Rescaled = true
	}
	for {
		e.wake, e.passing = schedule.Never, true
		e.scheduler.Pass(step)
		e.passing = false
		moved := e.power != nil && e.power.settle()
		if (e.links == nil || !e.rescale()) && !moved {
			break
		}
		step = Step{Rescaled: true}
	}
	if e.reactive {
		e.nextArrival = e.arrivals.next()
	}
}

// dueJobs takes the jobs that end now off the heap, and returns them in the order they started.
func (e *Engine) dueJobs() []*Job {
	due := e.due[:0]
	for e.nextEnd() == e.now {
		job := e.slots[e.ends[0].slot]
		job.state = ending
		due = append(due, job)
		e.ends.pop()
		if e.movesEnds {
			e.dropMovedEnds()
		}
	}
	if len(due) > 1 {
		slices.SortFunc(due, func(a, b *Job) int { return cmp.Compare(a.serial, b.serial) })
	}
	e.due = due
	return due
}

func (e *Engine) reportProgress(jobs int) {
	if report := e.workload.options.Progress; report != nil {
		report(jobs)
	}
}

func (e *Engine) failWaiting() {
	var first *Job
	for _, job := range e.slots {
		if job.state == waiting && (first == nil || job.row < first.row) {
			first = job
		}
	}
	e.Fail(fmt.Errorf("it leaves jobs waiting for ever on an empty platform: %d of them, the first job %d", e.waiting, first.ID()))
}
