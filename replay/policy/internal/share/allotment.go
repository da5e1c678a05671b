package share

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trace/trace/internal/lazy"
	"github.com/trace/trace/internal/slurmconf"
	"github.com/trace/trace/internal/tomlfile"
)

// maxShares is far above Slurm's own limit of 2³², and keeps sums finite.
const maxShares = 1e15

// An Allotment is what a site has granted to whom. A name that it lacks has one share.
type Allotment struct {
	Users      map[string]float64 `toml:"users"` // under any account
	Accounts   map[string]account `toml:"accounts"`
	Pools      map[string]grant   `toml:"pools"`
	QOS        map[string]float64 `toml:"qos"` // priorities
	Partitions map[string]float64 `toml:"partitions"`
	Tiers      map[string]float64 `toml:"tiers"` // of partitions

	Warnings []string `toml:"-"`
}

type account struct {
	Parent string             `toml:"parent"`
	Shares *float64           `toml:"shares"`
	Users  map[string]float64 `toml:"users"`
}

// A grant is what a value of the column share-by is due. The bounds are parts of the platform.
type grant struct {
	Shares  *float64 `toml:"shares"`
	Minimum float64  `toml:"minimum"`
	Maximum float64  `toml:"maximum"`
}

func sharesOr1(shares *float64) float64 {
	if shares == nil {
		return 1
	}
	return *shares
}

var tomlTable = lazy.Regexp(`(?m)^\s*\[[^|]*\]\s*$`)

// ParseAllotment reads TOML, or what Slurm's commands print.
func ParseAllotment(path, text string) (a Allotment, err error) {
	if strings.EqualFold(filepath.Ext(path), ".toml") || tomlTable().MatchString(text) {
		a, err = tomlfile.Decode[Allotment](path, text)
	} else {
		a, err = parseListing(path, text)
	}
	if err != nil {
		return a, err
	}
	if err := a.check(); err != nil {
		return a, fmt.Errorf("%s: %w", path, err)
	}
	return a, nil
}

func parseListing(path, text string) (Allotment, error) {
	listing, err := slurmconf.ReadListing(path, text)
	if err != nil {
		return Allotment{}, err
	}
	a := Allotment{Accounts: map[string]account{}, QOS: listing.QOS}
	for _, row := range listing.Associations {
		a.add(row)
	}
	if a.isFlat() {
		a.Warnings = []string{path + " shows no tree, by indentation or a column ParentName, so every account is taken to be under root"}
	}
	return a, nil
}

func (a *Allotment) add(row slurmconf.Association) {
	own := a.Accounts[row.Account]
	if own.Users == nil {
		own.Users = map[string]float64{}
	}
	// A user has a row for each partition, and sshare names the partition only if it is asked to.
	// The rows count as one association, with the sum of the shares that they state.
	switch before, seen := own.Users[row.User]; {
	case row.User == "" && row.Account != slurmconf.Root:
		own.Parent, own.Shares = row.Parent, &row.Shares
	case row.User == "":
	case !seen || before == slurmconf.ParentShares:
		own.Users[row.User] = row.Shares
	case row.Shares != slurmconf.ParentShares:
		own.Users[row.User] += row.Shares
	}
	a.Accounts[row.Account] = own
}

// isFlat reports whether there are several accounts beside root, and none names a parent.
func (a *Allotment) isFlat() bool {
	for _, own := range a.Accounts {
		if own.Parent != "" {
			return false
		}
	}
	return len(a.Accounts) > 2
}

func (a *Allotment) check() error {
	err := cmp.Or(checkShares("users", a.Users), checkShares("qos", a.QOS), checkShares("partitions", a.Partitions), checkShares("tiers", a.Tiers))
	for _, name := range slices.Sorted(maps.Keys(a.Accounts)) {
		own := a.Accounts[name]
		err = cmp.Or(err, checkShares("accounts."+name, map[string]float64{"shares": sharesOr1(own.Shares)}),
			checkShares("accounts."+name+".users", own.Users), a.checkAncestors(name))
	}
	for _, name := range slices.Sorted(maps.Keys(a.Pools)) {
		g := a.Pools[name]
		err = cmp.Or(err, checkShares("pools."+name, map[string]float64{"shares": sharesOr1(g.Shares)}))
		if !(g.Minimum >= 0 && g.Minimum <= cmp.Or(g.Maximum, 1) && g.Maximum <= 1) {
			err = cmp.Or(err, fmt.Errorf("pools.%s: minimum and maximum are parts of the platform, with 0 ≤ minimum ≤ maximum ≤ 1", name))
		}
	}
	return err
}

func checkShares(table string, shares map[string]float64) error {
	for _, name := range slices.Sorted(maps.Keys(shares)) {
		if x := shares[name]; !(x >= 0 && x <= maxShares) {
			return fmt.Errorf("%s.%s is %g; it must be from 0 to %g", table, name, x, maxShares)
		}
	}
	return nil
}

func (a *Allotment) checkAncestors(name string) error {
	for at, steps := name, 0; a.Accounts[at].Parent != ""; steps++ {
		parent := a.Accounts[at].Parent
		if _, known := a.Accounts[parent]; !known && parent != slurmconf.Root {
			return fmt.Errorf("the parent of account %s is %s, which is not among the accounts", at, parent)
		}
		at = parent
		if steps > len(a.Accounts) {
			return fmt.Errorf("account %s is its own ancestor", at)
		}
	}
	return nil
}
