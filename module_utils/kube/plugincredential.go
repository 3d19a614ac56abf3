package kube

import (
	"context"
	"encoding/json"
	"os"
	"sync"
	"time"

	"kubego/internal/helper"
)

const (
	// sharedWithoutExpiry is how long other tasks may use a credential that names no expiry.
	sharedWithoutExpiry = time.Minute
	// expiryMargin keeps a task from starting with a credential that is about to expire.
	expiryMargin = 5 * time.Second
	// failureLifetime keeps a task's other requests from each asking for the login that has just failed.
	failureLifetime = 10 * time.Second

	// reuseCredentialsVariable is "true" to share any plugin's credential, "false" to share none, and else empty.
	reuseCredentialsVariable = "KUBEGO_REUSE_CREDENTIALS" //nolint:gosec // a variable's name
)

// credentialCaches has a credentialCache for each plugin's key, so that the clients of one task share a run of a plugin.
var credentialCaches sync.Map

// credentialCache holds a plugin's credential for this task, and may share it with the run's other tasks through the helper.
type credentialCache struct {
	plugin *plugin
	key    string
	helper *helper.Client
	// created tells this task's credentials from those that an earlier one fetched.
	created time.Time

	// turn is a lock on the fields below that a request can give up waiting for.
	turn    chan struct{}
	current *fetchedCredential
	failure error
	failed  time.Time
}

type fetchedCredential struct {
	credential
	fetched time.Time
}

func (p *plugin) cache(shared *helper.Client) *credentialCache {
	key := p.key()
	cache, _ := credentialCaches.LoadOrStore(key, &credentialCache{plugin: p, key: key, helper: shared, created: time.Now(), turn: make(chan struct{}, 1)})
	return cache.(*credentialCache)
}

// get returns a credential that has not expired, and whose fetch began at notBefore or later. The request timeout does not run meanwhile.
func (c *credentialCache) get(ctx context.Context, notBefore time.Time) (*fetchedCredential, error) {
	defer pauseTimeout(ctx)()
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, c.plugin.failure("was still running: %v", context.Cause(ctx))
	}
	if c.current != nil && !c.current.fetched.Before(notBefore) && !c.current.expired() {
		return c.current, nil
	} else if time.Since(c.failed) < failureLifetime {
		return nil, c.failure
	}
	found, err := c.fetch(ctx, notBefore)
	if err == nil {
		c.current = found
	} else if ctx.Err() == nil {
		c.failure, c.failed = err, time.Now()
	}
	return found, err
}

// fetch takes an earlier task's credential only if all that decided it is known to be unchanged, or the user says so.
func (c *credentialCache) fetch(ctx context.Context, notBefore time.Time) (*fetchedCredential, error) {
	shared, setting := c.helper, os.Getenv(reuseCredentialsVariable)
	login, known := c.plugin.loginState()
	if setting == "false" || setting != "true" && !known {
		shared = nil
	}
	value, err := shared.Remember(ctx, helper.Query{Key: c.key + login, NotBefore: notBefore, Wait: pluginTimeout}, func() (helper.Value, error) {
		fresh, err := c.plugin.run(ctx)
		if err != nil {
			return helper.Value{}, err
		}
		data, err := json.Marshal(fresh)
		value := helper.Value{Data: data}
		// Another fork may have switched the login while the plugin ran.
		if after, _ := c.plugin.loginState(); after == login {
			value.Expires = sharedUntil(fresh, time.Now())
		}
		return value, err
	})
	if err != nil {
		return nil, err
	}
	found := &fetchedCredential{fetched: value.Fetched}
	return found, json.Unmarshal(value.Data, &found.credential)
}

func (c *fetchedCredential) expired() bool {
	return c.ExpirationTimestamp != nil && time.Now().After(c.ExpirationTimestamp.Time)
}

func sharedUntil(c credential, now time.Time) time.Time {
	if c.ExpirationTimestamp == nil {
		return now.Add(sharedWithoutExpiry)
	}
	return c.ExpirationTimestamp.Add(-expiryMargin)
}
