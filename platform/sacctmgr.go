package platform

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/trace/trace/internal/slurmconf"
	"github.com/trace/trace/internal/textfile"
)

// WithLimits returns p with the limits, shares and priorities in a file: the output of sacctmgr -P
// show qos, of sacctmgr -P show assoc, or of sacctmgr dump.
func (p Platform) WithLimits(path string) (Platform, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return Platform{}, err
	}
	listing, err := slurmconf.ReadLimits(path, text)
	if err != nil {
		return Platform{}, err
	}
	s := p.Site.Clone()
	s.Files = append(s.Files, path)
	before := len(s.Limits)
	ignored := slices.Concat(s.addQOS(listing), s.addAssociations(listing.Associations))
	slices.Sort(ignored)
	s.warn(path, "ignored, though they affect scheduling", slices.Compact(ignored))
	s.warn(path, "the file does not say what is below these accounts, so their limits hold for no job; add ParentName to sacctmgr's format",
		emptyAccounts(listing.Associations))
	if len(s.Limits) > before && s.Slurm != "" && !enforcesLimits().MatchString(s.Slurm) {
		s.Warnings = append(s.Warnings, path+": its limits hold in the replay, though slurm.conf does not enforce them (AccountingStorageEnforce)")
	}
	limited, err := p.WithSite(s)
	if err != nil {
		return Platform{}, fmt.Errorf("%s: %w", path, err)
	}
	return limited, nil
}

func (s *Site) warn(path, what string, names []string) {
	const most = 20
	if len(names) > most {
		names = append(names[:most:most], fmt.Sprintf("and %d more", len(names)-most))
	}
	if len(names) > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s: %s: %s", path, what, strings.Join(names, ", ")))
	}
}

func (s *Site) addQOS(listing slurmconf.Listing) (ignored []string) {
	if s.QOS == nil && len(listing.QOS) > 0 {
		s.QOS = map[string]QOS{}
	}
	for _, name := range slices.Sorted(maps.Keys(listing.QOS)) {
		limits := listing.QOSLimits[name]
		s.QOS[name] = QOS{
			Priority:      int64(listing.QOS[name]),
			OverPartition: slices.Contains(limits.Flags, "overpartqos"), LiftsMaxTime: slices.Contains(limits.Flags, "partitiontimelimit"),
		}
		s.addLimits(Limit{QOS: name}, limits)
		ignored = append(ignored, limits.Ignored...)
		if slices.Contains(limits.Flags, "noreserve") {
			ignored = append(ignored, "Flags=NoReserve")
		}
	}
	return ignored
}

func (s *Site) addAssociations(all []slurmconf.Association) (ignored []string) {
	if s.Parents == nil && len(all) > 0 {
		s.Parents = map[string]string{}
	}
	accounts := map[string]slurmconf.Limits{}
	for _, a := range all {
		if a.User == "" {
			accounts[a.Account] = a.Limits
		}
		if a.Account != slurmconf.Root && (a.User == "" || s.Parents[a.Account] == "") {
			s.Parents[a.Account] = cmp.Or(a.Parent, slurmconf.Root)
		}
	}
	for _, a := range all {
		s.Shares = append(s.Shares, Share{a.Account, a.User, a.Partition, a.Shares})
		ignored = append(ignored, a.Limits.Ignored...)
		// An account's limits on each job and user are only defaults for the users below it.
		limits := slurmconf.Limits{Together: a.Limits.Together}
		if a.User != "" {
			limits = a.Limits
			for account, depth := a.Account, 0; account != "" && depth < maxDepth; account, depth = s.Parents[account], depth+1 {
				inherit(&limits, accounts[account])
			}
		}
		s.addLimits(Limit{Account: a.Account, User: a.User, Partition: a.Partition}, limits)
	}
	return ignored
}

func inherit(own *slurmconf.Limits, above slurmconf.Limits) {
	job := &own.PerJob
	job.CPUs, job.Nodes = cmp.Or(job.CPUs, above.PerJob.CPUs), cmp.Or(job.Nodes, above.PerJob.Nodes)
	job.GPUs, job.Memory = cmp.Or(job.GPUs, above.PerJob.GPUs), cmp.Or(job.Memory, above.PerJob.Memory)
	own.PerUser.Jobs, own.Wall = cmp.Or(own.PerUser.Jobs, above.PerUser.Jobs), cmp.Or(own.Wall, above.Wall)
}

// addLimits adds limits on the jobs that a pattern matches.
func (s *Site) addLimits(pattern Limit, limits slurmconf.Limits) {
	add := func(per Per, caps slurmconf.Caps, time float64) {
		l := pattern
		l.Per, l.Jobs, l.CPUs, l.Nodes, l.GPUs, l.Memory, l.Time = per, caps.Jobs, caps.CPUs, caps.Nodes, caps.GPUs, caps.Memory, time
		if !l.capsNothing() {
			s.Limits = append(s.Limits, l)
		}
	}
	add(Together, limits.Together, 0)
	add(PerUser, limits.PerUser, 0)
	add(PerAccount, limits.PerAccount, 0)
	add(PerJob, limits.PerJob, finite(limits.Wall))
}

// emptyAccounts returns the accounts that have limits and, as far as a listing shows, nothing below them.
func emptyAccounts(all []slurmconf.Association) (names []string) {
	used := map[string]bool{slurmconf.Root: true}
	for _, a := range all {
		if a.Parent != "" && a.Parent != slurmconf.Root {
			return nil
		}
		used[a.Account] = used[a.Account] || a.User != ""
	}
	for _, a := range all {
		if !used[a.Account] && a.Limits.Together != (slurmconf.Caps{}) {
			names = append(names, a.Account)
		}
	}
	return names
}
