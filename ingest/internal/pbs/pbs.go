// Package pbs reads the accounting logs of OpenPBS, PBS Professional and TORQUE, which have a
// record for each event in a job's life.
package pbs

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/trace/trace/ingest/internal/accounting"
	"github.com/trace/trace/ingest/internal/value"
	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/workload"
)

type number = value.Number

// The types of record that are read, from acct.h.
const (
	queued       = 'Q'
	started      = 'S'
	ended        = 'E'
	rerun        = 'R'
	deleted      = 'D'
	aborted      = 'A'
	moved        = 'M'
	checkpointed = 'C'
	restarted    = 'T'
	suspended    = 'z'
	resumed      = 'r'
)

// opening are the types that show that there is a job.
const opening = "QSERDAM"

// A record is a line such as "08/19/2013 00:01:24;E;17.server;key=value ...".
type record struct {
	stamp       float64 // on the server's wall clock, as if that showed UTC
	kind        byte
	id, message string
}

func parseRecord(line string) (record, bool) {
	parts := strings.SplitN(strings.TrimSpace(line), ";", 4)
	if len(parts) < 4 || len(parts[1]) != 1 {
		return record{}, false
	}
	t, err := time.Parse("01/02/2006 15:04:05", parts[0])
	return record{float64(t.Unix()), parts[1][0], parts[2], parts[3]}, err == nil
}

// Recognizes reports whether a file is an accounting log.
func Recognizes(head string) bool {
	return accounting.HasLine(head, func(line string) bool { _, ok := parseRecord(line); return ok })
}

// reservationID is that of an advance, standing or maintenance reservation.
var reservationID = lazy.Regexp(`^[RSM]\d+([.\[]|$)`)

// A reader puts each job's records together. It keeps only the live jobs whole.
type reader struct {
	*accounting.Log
	zone       *time.Location
	live       map[string]*run
	ended      map[uint64]float64 // the stamp of the last end, by the id's hash
	seen       map[uint64]bool    // the lines' hashes
	lastStamp  float64
	offset     float64 // of the server's clock from UTC, as the records that have both show
	shortened  int     // runs whose walltime is far less than their records explain
	unrecorded int     // requeues
}

// Read adds the jobs of a log's files, which must be in order. The server's zone may be nil, and
// is then learnt from the records.
func Read(log *accounting.Log, zone *time.Location) error {
	r := &reader{Log: log, zone: zone, live: map[string]*run{}, ended: map[uint64]float64{}, seen: map[uint64]bool{}}
	if err := log.EachFile(func(f accounting.File) error { return log.EachLine(f, r.readLine) }); err != nil {
		return err
	}
	if r.shortened > 0 {
		log.Warnf("jobs used far less walltime than passed from their start to their end, as when one is suspended (%d of them); the walltime is their run time", r.shortened)
	}
	if r.unrecorded > 0 {
		log.Warnf("jobs started again with no record of the end of their earlier run (%d times); that attempt has no run time", r.unrecorded)
	}
	return r.addUnended()
}

func (r *reader) readLine(line string, _ int) error {
	rec, ok := parseRecord(line)
	hash := xxh3.HashString(strings.TrimSpace(line))
	switch {
	case !ok:
		return accounting.Badf("%.40q is not a record of the form date time;type;id;message", line)
	case r.seen[hash]:
		r.Duplicates++
	case r.live[rec.id] == nil && (strings.IndexByte(opening, rec.kind) < 0 || reservationID().MatchString(rec.id)):
		r.Skip("record of a licence, a reservation or another event outside a job's run")
	case strings.Contains(rec.id, "[]"):
		r.Skip("record of a whole array, whose tasks have their own")
	default:
		r.seen[hash], r.lastStamp = true, max(r.lastStamp, rec.stamp)
		return r.apply(rec)
	}
	return nil
}

func (r *reader) apply(rec record) error {
	u := r.live[rec.id]
	endedAt, hasEnded := r.ended[xxh3.HashString(rec.id)]
	if u == nil && hasEnded && rec.kind != ended && (rec.stamp <= endedAt || rec.kind == deleted || rec.kind == aborted) {
		r.Parts++ // a straggler, or the files are out of order
		return nil
	}
	if u != nil && strings.IndexByte(opening, rec.kind) < 0 {
		r.Parts++
		u.interrupt(rec)
		return nil
	}
	v := parseValues(rec.message)
	start, end := v.instant("start"), v.instant("end")
	if rec.kind == ended && !v.has("end") && !v.has("Exit_status") {
		return accounting.Badf("the record of the job's end has neither end= nor Exit_status=")
	}
	if u != nil && rec.kind == started && u.Start.Known && start.Value > u.Start.Value {
		// TORQUE requeues a job without a record when its node fails, so when that was is unknown.
		if err := r.evict(rec.id, u, "S", number{}); err != nil {
			return err
		}
		u = nil
		r.unrecorded++
	}
	if u == nil {
		u = newRun(rec.id, r.Jobs+r.Parts+r.Duplicates+1)
	}
	v.describe(u)
	if v.Err != nil {
		return v.Err
	}
	r.Parts++
	r.live[rec.id] = u
	if !u.wasPaused || !u.Start.Known { // OpenPBS gives a restart's time as the start
		u.Start = cmp.Or(start, u.Start)
	}
	return r.advance(rec, u, start, end, v.pairs["Exit_status"])
}

func (r *reader) advance(rec record, u *run, start, end number, exit string) error {
	switch rec.kind {
	case queued:
		u.queued = cmp.Or(u.queued, rec.stamp)
		if u.StatusCode == string(moved) { // this is the log of the server that it moved to
			u.left, u.StatusCode = 0, ""
		}
	case deleted, aborted, moved:
		u.left, u.StatusCode = rec.stamp, string(rec.kind)
	case started:
		r.synchronise(rec.stamp, start)
	case rerun:
		if u.Start.Known {
			return r.evict(rec.id, u, "R", cmp.Or(end, r.instantOf(rec.stamp)))
		}
	case ended:
		r.synchronise(rec.stamp, end)
		r.ended[xxh3.HashString(rec.id)] = rec.stamp
		r.stop(u, cmp.Or(end, r.instantOf(rec.stamp)), rec.stamp)
		u.judge(exit)
		return r.add(rec.id, u)
	}
	return nil
}

// synchronise learns the server's zone, whose offset is a whole number of quarter hours.
func (r *reader) synchronise(stamp float64, instant number) {
	if offset := math.Round((stamp-instant.Value)/900) * 900; instant.Known && math.Abs(offset) <= 14*3600 && math.Abs(stamp-instant.Value-offset) < 60 {
		r.offset = offset
	}
}

func (r *reader) instantOf(stamp float64) number {
	switch t := time.Unix(int64(stamp), 0).UTC(); {
	case stamp <= 0:
		return number{}
	case r.zone != nil:
		return workload.Known(float64(time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, r.zone).Unix()))
	}
	return workload.Known(stamp - r.offset)
}

// evict ends an attempt that the server put back in the queue.
func (r *reader) evict(id string, u *run, code string, end number) error {
	u.Status, u.StatusCode = workload.StatusEvicted, code
	r.stop(u, end, r.lastStamp)
	return r.add(id, u)
}

func (r *reader) stop(u *run, end number, stamp float64) {
	if u.stop(end, stamp) {
		r.shortened++
	}
}

func (r *reader) add(id string, u *run) error {
	u.Submit = cmp.Or(u.Submit, r.instantOf(u.queued))
	if !u.Start.Known {
		u.Procs, u.CPUTime = number{}, number{}
	}
	r.NumberAttempt(id, &u.Run)
	delete(r.live, id)
	r.Parts--
	return r.Add(&u.Run)
}

// addUnended adds the jobs that the last file leaves waiting or running.
func (r *reader) addUnended() error {
	const grace = 86400 // a job this far past its limit is not running: its end record is missing
	for _, id := range slices.SortedFunc(maps.Keys(r.live), func(a, b string) int { return cmp.Compare(r.live[a].order, r.live[b].order) }) {
		u := r.live[id]
		switch {
		case u.left > 0:
			u.Status = workload.StatusCancelled
			u.stop(r.instantOf(u.left), u.left)
		case !u.Start.Known:
			u.Status = workload.StatusPending
		default:
			u.Status, u.Censored, u.walltime = workload.StatusRunning, workload.CensoredEnd, number{}
			u.stop(workload.Known(max(r.instantOf(r.lastStamp).Value, u.Start.Value)), r.lastStamp)
			if u.RequestedTime.Known && u.RunTime.Value > u.RequestedTime.Value+grace {
				u.Status, u.Censored, u.End, u.RunTime = workload.StatusLost, "", number{}, number{}
			}
		}
		if err := r.add(id, u); err != nil {
			return err
		}
	}
	return nil
}
