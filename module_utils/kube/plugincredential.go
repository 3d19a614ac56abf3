package kube

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"kubego/internal/helper"
)

const (
	// sharedWithoutExpiry is how long other tasks may use a credential that names no expiry.
	sharedWithoutExpiry = time.Minute
	// expiryMargin keeps a task from starting with a credential that is about to expire.
	expiryMargin = 5 * time.Second
)

// credentialCaches has a credentialCache for each plugin's key, so that the clients of one task share a run of it.
var credentialCaches sync.Map

// credentialCache holds a plugin's credential for this task, and shares it with the run's other tasks through the helper.
type credentialCache struct {
	plugin *plugin
	key    string
	helper *helper.Client
	// created tells this task's credentials from those that an earlier one fetched.
	created time.Time

	mu      sync.Mutex
	current *fetchedCredential
}

type fetchedCredential struct {
	credential
	fetched time.Time
}

func (p *plugin) cache(shared *helper.Client) *credentialCache {
	key := p.key()
	cache, _ := credentialCaches.LoadOrStore(key, &credentialCache{plugin: p, key: key, helper: shared, created: time.Now()})
	return cache.(*credentialCache)
}

// get returns a credential that has not expired, and whose fetch began at notBefore or later.
func (c *credentialCache) get(ctx context.Context, notBefore time.Time) (*fetchedCredential, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != nil && !c.current.fetched.Before(notBefore) && !c.current.expired() {
		return c.current, nil
	}
	value, err := c.helper.Remember(ctx, helper.Query{Key: c.key, NotBefore: notBefore}, func() (helper.Value, error) {
		fresh, err := c.plugin.run(ctx)
		if err != nil {
			return helper.Value{}, err
		}
		data, err := json.Marshal(fresh)
		return helper.Value{Data: data, Expires: sharedUntil(fresh, time.Now())}, err
	})
	if err != nil {
		return nil, err
	}
	found := &fetchedCredential{fetched: value.Fetched}
	if err := json.Unmarshal(value.Data, &found.credential); err != nil {
		return nil, err
	}
	c.current = found
	return found, nil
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
