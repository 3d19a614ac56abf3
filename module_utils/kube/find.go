package kube

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"kubego/module_utils/ansible"
)

// UnknownKindError says that discovery worked and the kind is not served at that version.
type UnknownKindError struct {
	APIVersion, Kind string
	// ServedAs lists the other API versions that serve the kind.
	ServedAs []string
	// Similar is the kind that was probably meant, if there is one.
	Similar string
}

func (e *UnknownKindError) Error() string {
	message := fmt.Sprintf("Failed to find exact match for %s.%s by [kind, name, singularName, shortNames]", e.APIVersion, e.Kind)
	if e.ServedAs != nil {
		return fmt.Sprintf("%s: the cluster serves %s as %s", message, e.Kind, strings.Join(e.ServedAs, ", "))
	}
	if e.Similar != "" {
		return fmt.Sprintf("%s: did you mean %s?", message, e.Similar)
	}
	return message
}

// IsUnknownKind reports whether err is or wraps an UnknownKindError.
func IsUnknownKind(err error) bool {
	_, unknown := errors.AsType[*UnknownKindError](err)
	return unknown
}

var apiVersionForm = regexp.MustCompile(`^(\w[\w.-]*/)?\w[\w-]*$`)

// Find looks up a kind, plural, singular or short name: with one request for its group version, and
// on a miss by asking for everything. A version with no group means the core group, or else the one
// group that has the kind at that version.
func (c *Client) Find(ctx context.Context, apiVersion, kind string) (Resource, error) {
	if kind == "" {
		return Resource{}, errors.New("kind is required")
	}
	if !apiVersionForm.MatchString(apiVersion) {
		return Resource{}, fmt.Errorf("%q is not an API version, such as v1 or apps/v1", apiVersion)
	}
	resources, err := c.groupVersion(ctx, apiVersion)
	if err != nil {
		return Resource{}, fmt.Errorf("cannot look up %s in %s: %w", kind, apiVersion, err)
	}
	if resource, ok := Named(resources, kind); ok {
		return resource, nil
	}
	all, err := c.Discover(ctx)
	if err != nil {
		return Resource{}, fmt.Errorf("cannot look up %s: %w", kind, err)
	}
	return all.find(apiVersion, kind)
}

func (d *Discovery) find(apiVersion, kind string) (Resource, error) {
	fits := func(candidate string) bool {
		return candidate == apiVersion || strings.HasSuffix(candidate, "/"+apiVersion)
	}
	found := match(slices.DeleteFunc(slices.Clone(d.Resources), func(r Resource) bool { return !fits(r.APIVersion()) }), kind)
	if len(found) == 1 {
		return found[0], nil
	}
	if len(found) > 1 {
		return Resource{}, fmt.Errorf("several groups serve %s; set the API version to one of: %s", kind, strings.Join(versionsOf(found), ", "))
	}
	if i := slices.IndexFunc(d.Unavailable, fits); i >= 0 {
		return Resource{}, fmt.Errorf("cannot tell whether the cluster serves %s, because the API %s is unavailable; set the full API version", kind, d.Unavailable[i])
	}
	var kinds []string
	for _, resource := range d.Resources {
		if fits(resource.APIVersion()) {
			kinds = append(kinds, resource.Kind)
		}
	}
	return Resource{}, &UnknownKindError{
		APIVersion: apiVersion, Kind: kind, ServedAs: versionsOf(match(d.Resources, kind)), Similar: ansible.Nearest(kind, kinds),
	}
}

func versionsOf(resources []Resource) []string {
	var versions []string
	for _, resource := range resources {
		versions = append(versions, resource.APIVersion())
	}
	return versions
}
