package replay

import (
	"errors"
	"fmt"

	"github.com/trace/trace/replay/schedule"
)

// The life of a job is the same on every platform: it arrives, starts, is perhaps evicted and
// started again, and ends.

// arrive submits the next job, and reports whether the scheduler got it.
func (e *Engine) arrive() bool {
	row := e.arrivals.pop(e.now)
	job := e.newJob(row)
	job.submit = e.now
	if e.bundles != nil && e.bundles[row] != nil && !e.gather(job, e.bundles[row]) {
		e.retire(job)
		e.nextArrival = e.arrivals.next()
		return false
	}
	reason := e.screen(job)
	if reason != schedule.NoReason {
		e.out.Reason[row] = reason
		e.retire(job)
	} else {
		e.waiting++
		if e.predictions != nil {
			e.predictions.arrived(job)
		}
		e.scheduler.Arrive(job)
	}
	e.nextArrival = e.arrivals.next()
	return reason == schedule.NoReason
}

func (e *Engine) screen(job *Job) schedule.Reason {
	switch oversize := e.jobs.Marks[job.row].Has(schedule.Oversize); {
	case oversize && e.workload.site != nil && e.workload.site.reasons[job.row] != schedule.NoReason:
		return e.workload.site.reasons[job.row]
	case oversize && e.free != nil:
		return schedule.NoMachine
	case oversize:
		return schedule.LargerThanPlatform
	case e.dependents != nil && e.dependents.orphaned[job.row]:
		return schedule.ParentRejected
	case e.screener != nil && e.nodes != nil:
		return e.screenHet(job)
	case e.screener != nil:
		return e.screener.Screen(job)
	}
	return schedule.NoReason
}

func (e *Engine) newJob(row int32) *Job {
	if len(e.spare) == 0 {
		e.addSlots()
	}
	job := e.slots[e.spare[len(e.spare)-1]]
	e.spare = e.spare[:len(e.spare)-1]
	job.row, job.state, job.size, job.lastPiece = row, waiting, e.jobs.Size[row], noPiece
	job.resumes = false
	job.submit, job.estimate = e.jobs.Submit[row], e.jobs.Estimate[row]
	run := e.jobs.RunTime[row]
	if e.estimateFactor != 0 {
		job.estimate = scaled(run, e.estimateFactorOf(row))
	}
	job.request = job.estimate
	job.estimate += e.overhead
	job.left = work{run: float64(run + e.overhead), estimate: float64(job.estimate)}
	if e.chains != nil {
		e.cutToLink(job)
	}
	return job
}

func (e *Engine) addSlots() {
	fresh := make([]Job, 64)
	for i := range fresh {
		job := &fresh[i]
		job.slot, job.jobs, job.placement = int32(len(e.slots)), e.jobs, job.whole[:0]
		job.nodes = e.nodes
		e.slots = append(e.slots, job)
		e.spare = append(e.spare, job.slot)
	}
}

// Start starts a waiting job on a placement, whose parts are in order of cluster. If that is
// impossible it returns false, and the replay ends with an error that says why.
func (e *Engine) Start(job *Job, placement []schedule.Part) bool {
	err := e.TryStart(job, placement)
	if err != nil {
		e.Fail(fmt.Errorf("it cannot start job %d: %w", job.ID(), err))
	}
	return err == nil
}

// TryStart is [Engine.Start] for a scheduler that may be wrong about what is free. If the job cannot
// start there, TryStart says why, nothing changes, and the replay goes on.
func (e *Engine) TryStart(job *Job, placement []schedule.Part) error {
	switch {
	case !e.passing:
		return errors.New("jobs start only in a pass")
	case job.state != waiting:
		return errors.New("it is not waiting")
	}
	if err := e.resources.claim(job, placement); err != nil {
		return err
	}
	job.placement = job.placement[:0]
	for _, part := range placement { //nolint:staticcheck // for a part or two, quicker than a call of memmove
		job.placement = append(job.placement, part)
	}
	e.waiting--
	e.starts++
	job.state, job.start, job.serial = running, e.now, e.starts
	if job.lastPiece == noPiece {
		e.out.Start[job.row] = e.now
	}
	e.beginProgress(job)
	if e.sharing != nil {
		e.beginTurn(job)
	}
	if e.power != nil {
		e.power.started(job, e)
	}
	if e.predictions != nil {
		e.predictions.note(job, false)
	}
	return nil
}

// Evict stops a running job, and makes it wait again; the scheduler queues it itself, and may start
// it anywhere. With resume the job keeps the work that it has done, and its [Job.Estimate] is what
// is left. Otherwise the work since its last start is lost.
func (e *Engine) Evict(job *Job, resume bool) {
	if !e.passing || !job.holdsResources() || e.isPinned(job) {
		e.Fail(fmt.Errorf("it cannot evict job %d: only a running job can be, unless it is early or has a copy, and only in a pass", job.ID()))
		return
	}
	e.release(job)
	e.pieces.stop(job, e.now, resume)
	if e.sharing != nil {
		e.endTurn(job, true)
	}
	if resume && job.start < e.now {
		job.resumes = true
		job.progress.advance(e.now)
		job.left = job.progress.left
		job.estimate = rounded(job.left.estimate)
	}
	if job.lastPiece == noPiece { // evicted as it started: it has not run at all
		e.out.Start[job.row] = schedule.Unknown
	}
	job.state = waiting
	e.waiting++
	e.endMoved()
}

func (e *Engine) release(job *Job) {
	e.resources.release(job, job.placement)
	if e.power != nil {
		e.power.release(job)
	}
	if e.links != nil {
		e.links.remove(job)
	}
}

func (e *Engine) finish(job *Job) {
	if e.chains != nil && e.chains[job.row].more {
		e.nextLink(job)
		return
	}
	e.release(job)
	row := job.row
	if e.hasCopy(job) {
		e.releaseCopy(job)
	}
	e.out.End[row] = e.now
	e.out.Place(int(row), job.placement)
	if e.bundles != nil && e.bundles[row] != nil {
		e.unbundle(job, e.bundles[row])
	}
	if e.outputs != nil {
		e.keepOutput(job)
	}
	if e.sharing != nil {
		e.endTurn(job, false)
	}
	if job.lastPiece != noPiece || !job.progress.isPlain() {
		e.pieces.add(job, e.now, schedule.Progress{Kept: true})
	} else if e.nodes != nil {
		e.nodes.record(job)
	}
	if e.jobs.Marks[row].Has(schedule.Overrun) {
		e.out.Reason[row] = schedule.ReachedEstimate
	}
	job.state = gone
	if e.predictions != nil {
		e.predictions.note(job, true)
	}
	e.scheduler.End(job)
	e.retire(job)
}

// retire frees the slot of a job that has ended or was rejected.
func (e *Engine) retire(job *Job) {
	job.state = gone
	e.spare = append(e.spare, job.slot)
	if e.reactive {
		e.arrivals.ended(job.row)
		e.nextArrival = e.arrivals.next()
	}
	e.countFinished()
}

func (e *Engine) countFinished() {
	e.finished++
	if e.finished%progressStep == 0 {
		e.reportProgress(progressStep)
	}
}
