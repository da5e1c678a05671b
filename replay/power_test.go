package replay_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/trace/trace/analyze"
	"github.com/trace/trace/replay"
	"github.com/trace/trace/replay/policy"
	"github.com/trace/trace/replay/schedule"
	"github.com/trace/trace/replay/verify"
	"github.com/trace/trace/table"
	"github.com/trace/trace/workload"
)

// batsimNode is the node of Batsim's example platform.
const batsimNode = "idle=95,busy=190.738,off=9.75,shutdown=100.997,shutdown-time=6.1,boot=125.174,boot-time=151.52"

func powerChanges(settings string) []string {
	return strings.Split("power."+strings.ReplaceAll(settings, ",", ",power."), ",")
}

func powered(t rapid.TB, clusters, settings string, changes ...string) replay.Options {
	t.Helper()
	options := on(clusters)
	var err error
	options.Platform, err = options.Platform.Changed(append(powerChanges(settings), changes...)...)
	if err != nil {
		t.Fatal(err)
	}
	return options
}

func energyTable(t *testing.T, s *schedule.Schedule) *table.Table {
	t.Helper()
	if err := verify.Schedule(s).Err(); err != nil {
		t.Error(err)
	}
	energy, err := analyze.Detail("energy", []*schedule.Schedule{savedAndRead(t, s)})
	if err != nil {
		t.Fatal(err)
	}
	return energy
}

func joules(t *testing.T, s *schedule.Schedule) float64 {
	t.Helper()
	return energyTable(t, s).Column("energy_kwh").Numbers[0] * 3.6e6
}

func wantNear(t *testing.T, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9*math.Abs(want)) {
		t.Errorf("%s: got %.12g, want %.12g", what, got, want)
	}
}

func TestEnergyOfAPlainCluster(t *testing.T) {
	s := mustRun(t, powered(t, "4", "idle=95,busy=190.738"), []workload.Job{plainJob(100, 3, 1000), plainJob(200, 2, 500)}, "fcfs")
	// From 100 to 1600 s, 4000 of the 6000 processor-seconds are busy.
	wantNear(t, "summary", analyze.Compare([]*schedule.Schedule{s}).Column("energy_kwh").Numbers[0], (4000*190.738+2000*95)/3.6e6)
	wantNear(t, "peak", energyTable(t, s).Column("peak_watts").Numbers[0], 3*190.738+95)
}

func TestEnergyOfPartlyBusyNodes(t *testing.T) {
	const site = "[[nodes]]\nhosts = 'n[1-2]'\ncpus = 4\n[[nodes]]\nhosts = 'g1'\ncpus = 4\nwatts = { idle = 300, busy = 700 }\n" +
		"[[calendar]]\nkind = 'added'\nnodes = 'g1'\nfrom = 100\n[power]\nidle = 100\nbusy = 200\n"
	s := runOnNodes(t, onSite(t, site), "cpus=5 run=200", "at=100 cpus=4 nodes=1 run=50")
	wantNear(t, "joules", joules(t, s), 200*200+200*125+50*700+50*300)
}

func TestPoweringDownPaysForGapsOver211Point7Seconds(t *testing.T) {
	for _, gap := range []float64{211.6, 211.7, 1000} {
		// 85.25 W are saved throughout, and shutting down and booting cost more than being off.
		wantSaving := 85.25*gap - (6.1*(100.997-9.75) + 151.52*(125.174-9.75))
		if (wantSaving > 0) != (gap >= 211.7) {
			t.Fatalf("a gap of %g s saves %g J", gap, wantSaving)
		}
		// The second job asks for the node a boot ahead, so that it starts at the same time.
		awake := mustRun(t, powered(t, "1", batsimNode), []workload.Job{plainJob(0, 1, 100), plainJob(100+gap, 1, 100)}, "fcfs")
		asleep := mustRun(t, powered(t, "1", batsimNode+",down-after=0"), []workload.Job{plainJob(0, 1, 100), plainJob(100+gap-151.52, 1, 100)}, "fcfs")
		node := runOnNodes(t, onSite(t, "[[nodes]]\nhosts = 'n1'\ncpus = 1", powerChanges(batsimNode+",down-after=0")...), "at=0", fmt.Sprint("at=", 100+gap-151.52))
		for _, s := range []*schedule.Schedule{asleep, node} {
			wantNear(t, "start", s.Start[1].Seconds(), 100+gap)
			wantNear(t, "saving", joules(t, awake)-joules(t, s), wantSaving)
		}
		if notes := energyTable(t, asleep).Notes; notes[len(notes)-1] != "Powering down pays for gaps over 211.7 s." {
			t.Errorf("the notes are %q", notes)
		}
	}
}

func TestAJobWaitsForAShutdownToEndAndThenForTheBoot(t *testing.T) {
	options := powered(t, "2", "idle=100,busy=200,off=10,shutdown=110,shutdown-time=20,boot=150,boot-time=30,down-after=50")
	s := mustRun(t, options, []workload.Job{plainJob(0, 1, 100), plainJob(60, 1, 100), plainJob(140, 1, 10)}, "easy")
	// The second processor shuts down from 50 to 70, and boots until 100. The first is still on at 140, and is off by 220.
	wantTimes(t, "starts", s.Start, 0, 100, 140)
	wantNear(t, "joules", joules(t, s), 210*200+20*110+30*150+(50+40+50)*100)
}

func TestALowerFrequency(t *testing.T) {
	s := mustRun(t, powered(t, "1", "idle=100,busy=200,levels=0.8@150,speed=0.8"), []workload.Job{plainJob(0, 1, 100)}, "fcfs")
	wantTimes(t, "ends", s.End, 125)
	wantNear(t, "joules", joules(t, s), 125*150)
}

func TestACapSlowsTheLaterJob(t *testing.T) {
	s := mustRun(t, powered(t, "2", "idle=100,busy=200,levels=0.5@140,cap=350"), []workload.Job{plainJob(0, 1, 100), plainJob(0, 1, 100)}, "fcfs")
	// The second runs at half speed until the first has ended.
	wantTimes(t, "ends", s.End, 100, 150)
	wantNear(t, "joules", joules(t, s), 100*340+50*300)
	wantNear(t, "peak", energyTable(t, s).Column("peak_watts").Numbers[0], 340)
}

func TestACapWithoutLevelsHoldsJobsBack(t *testing.T) {
	s := mustRun(t, powered(t, "2", "idle=100,busy=200,cap=350"), []workload.Job{plainJob(0, 1, 100), plainJob(0, 1, 100)}, "easy")
	wantTimes(t, "starts", s.Start, 0, 100)
}

func TestCarbonAndPrice(t *testing.T) {
	options := powered(t, "1", "idle=0,busy=1000,carbon=100@6h 400@18h daily,price=0.1@2024-01-01 0.5@2024-07-01T17:30")
	fcfs, _ := policy.Parse("fcfs")
	meta := workload.Meta{Origin: time.Date(2024, 7, 1, 15, 0, 0, 0, time.UTC), TimeZone: "Europe/Amsterdam"}
	w, err := replay.Admit(workload.FromJobs(meta, []workload.Job{plainJob(0, 1, 14*3600)}), options, fcfs)
	if err != nil {
		t.Fatal(err)
	}
	s, err := replay.Run(w, fcfs)
	if err != nil {
		t.Fatal(err)
	}
	// A kilowatt from 17:00 to 07:00 on the site's clocks.
	energy := energyTable(t, s)
	wantNear(t, "carbon", energy.Column("carbon_kg").Numbers[0], 0.1+12*0.4+0.1)
	wantNear(t, "cost", energy.Column("energy_cost").Numbers[0], 0.5*0.1+13.5*0.5)
}

func TestASeriesForOtherTimesGetsAWarning(t *testing.T) {
	fcfs, _ := policy.Parse("fcfs")
	for series, warns := range map[string]bool{"100@0 200@5h": false, "100@0 200@4h": true, "100@1h 200@9h": true, "100@0 200@1h daily": false} {
		w, err := replay.Admit(workload.FromJobs(workload.Meta{}, []workload.Job{plainJob(0, 1, 10*3600)}), powered(t, "1", "idle=0,busy=1000,carbon="+series), fcfs)
		if err != nil {
			t.Fatal(err)
		}
		s, err := replay.Run(w, fcfs)
		if err != nil {
			t.Fatal(err)
		}
		warnings := strings.Join(analyze.Compare([]*schedule.Schedule{s}).Warnings, "\n")
		if strings.Contains(warnings, "series of carbon") != warns {
			t.Errorf("ten hours under %s give the warnings %q", series, warnings)
		}
	}
}

func TestRandomPowerSettingsVerifyOnPlainClusters(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		job := rapid.Custom(func(t *rapid.T) workload.Job {
			job := plainJob(float64(rapid.IntRange(0, 900).Draw(t, "at")), float64(rapid.IntRange(1, 6).Draw(t, "procs")), float64(rapid.IntRange(0, 200).Draw(t, "run")))
			job.RequestedTime = workload.Known(job.RunTime.Value * float64(rapid.IntRange(1, 3).Draw(t, "estimate")))
			return job
		})
		changes := rapid.SliceOfN(rapid.SampledFrom([]string{"power.down-after=0", "power.down-after=40", "power.cap=1200", "power.speed=0.8", "max-time=70"}), 1, 3)
		options := powered(t, "2x4", "idle=100,busy=200,boot-time=30,shutdown-time=7,levels=0.8@160 0.5@130", changes.Draw(t, "changes")...)
		options.EventTies = rapid.Bool().Draw(t, "ties")
		name := rapid.SampledFrom([]string{"fcfs", "easy", "conservative", "slurm", "ls", "sc", "easy++", "plan"}).Draw(t, "policy")
		verifiedUnder(t, options, name, rapid.SliceOfN(job, 1, 25).Draw(t, "jobs"))
	})
}

func verifiedUnder(t rapid.TB, options replay.Options, name string, jobs []workload.Job) *schedule.Schedule {
	t.Helper()
	p, _ := policy.Parse(name)
	w, err := replay.Admit(workload.FromJobs(workload.Meta{}, jobs), options, p)
	if err != nil {
		t.Fatal(err)
	}
	s, err := replay.Run(w, p)
	if err == nil {
		err = verify.Schedule(s).Err()
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}
