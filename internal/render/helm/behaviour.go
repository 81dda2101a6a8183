package helm

import "github.com/Masterminds/semver/v3"

// Each method here names a behaviour that changed between Helm's releases, as read from their source.

func (v Version) within(ranges string) bool {
	constraints, err := semver.NewConstraint(ranges)
	return err == nil && constraints.Check(v.number())
}

// PatchesUnowned reports whether Helm patches an object that turns up during the upgrade and that the
// stored release lacks. Earlier versions fail on it.
func (v Version) PatchesUnowned() bool { return v.within("^3.22.0 || =4.0.5 || >=4.2.0") }

// DropsNullOverNull reports whether a nested null that overrides a null default deletes the key.
func (v Version) DropsNullOverNull() bool { return v.within("<3.20.1 || >=4.0.0 <4.1.3") }

// DropsNullWithoutDefault reports whether a user's null in a table of the defaults is deleted although it overrides nothing.
func (v Version) DropsNullWithoutDefault() bool {
	return v.within(">=3.19.5 <3.20.1 || >=4.0.0 <4.1.3")
}

// DeletesOnNewAPIVersion reports whether Helm takes a new apiVersion for another object, and so deletes
// the one that it has just updated.
func (v Version) DeletesOnNewAPIVersion() bool { return v.within(">=4.0.0 <4.1.1") }

// InstallIgnoresApplyFlags reports whether `helm upgrade --install` installs server-side, without
// forcing, whatever its flags say.
func (v Version) InstallIgnoresApplyFlags() bool { return v.within(">=4.0.0 <4.0.5") }

// AllowsGenerateName reports whether Helm's ownership check lets an object without a name pass.
func (v Version) AllowsGenerateName() bool { return v.within(">=4.2.0") }

// UninstallSparesUnowned reports whether `helm uninstall` leaves objects that the release no longer owns.
func (v Version) UninstallSparesUnowned() bool { return v.within(">=4.3.0") }

// IgnoresFailedDeletes reports whether an upgrade succeeds although it could not delete what leaves the release.
func (v Version) IgnoresFailedDeletes() bool { return v.Major() == 3 }

// WatchesEveryHook reports whether Helm lists and watches a hook of any kind, and not only a Job or a Pod.
func (v Version) WatchesEveryHook() bool { return v.Major() >= 4 }

// TrimsBeforeSeparator reports whether Helm takes the white space off the end of a document that another follows.
func (v Version) TrimsBeforeSeparator() bool { return v.within("<4.2.4") }

// TrimsEndOfFile reports whether Helm does so with the last document of a template too.
func (v Version) TrimsEndOfFile() bool { return v.within("<4.2.0") }

// KeepsDefaultNulls reports whether templates see the nulls of a chart's defaults.
func (v Version) KeepsDefaultNulls() bool { return v.within("<4.2.0") }

// RefusesLargeFiles reports whether this Helm 4 refuses a chart with a file over 5 MiB, as every Helm 3 and its SDK do.
func (v Version) RefusesLargeFiles() bool { return v.within(">=4.0.0 <4.3.0") }

// FailsOnLinesOfEmptyFile reports whether .Files.Lines fails for a file that is there and empty.
func (v Version) FailsOnLinesOfEmptyFile() bool { return v.within("<3.21.4 || >=4.0.0 <4.3.0") }

// DropsFullLastLine reports whether Helm loses the last line of a values file, if that has no line end and a multiple of 4,096 bytes.
func (v Version) DropsFullLastLine() bool { return v.within(">=4.0.0 <4.3.0") }

// LackingSchemaSchemes returns those of the URLs to which a chart's schema cannot refer.
func (v Version) LackingSchemaSchemes() []string {
	switch {
	case v.within("=3.18.5"):
		return []string{"urn", "http", "https"}
	case v.within(">3.18.5 <3.19.1 || >=4.0.0 <4.0.2"):
		return []string{"urn"}
	}
	return nil
}

// LackingFunctions returns the template functions that this Helm 4 lacks and the linked one has.
func (v Version) LackingFunctions() []string {
	var lacking []string
	if v.within("<4.2.0") {
		lacking = append(lacking, "mustToToml")
	}
	if v.within("<4.3.0") {
		lacking = append(lacking, "mustToDuration", "durationSeconds", "durationMilliseconds", "durationMicroseconds", "durationNanoseconds",
			"durationMinutes", "durationHours", "durationDays", "durationWeeks", "durationRoundTo", "durationTruncateTo")
	}
	return lacking
}
