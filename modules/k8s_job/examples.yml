- name: Migrate the database, for ten minutes at most
  kubego.core.k8s_job:
    namespace: shop
    name: migrate
    image: shop/web:1.4.0
    command: [./manage, migrate]
    timeout: 600
  register: migration
  changed_when: "'Applied' in migration.log"

- name: Run a Job that needs a Secret, and leave it for inspection if it fails
  kubego.core.k8s_job:
    namespace: shop
    name: seed
    keep_failed: true
    definition:
      spec:
        backoffLimit: 0
        template:
          spec:
            restartPolicy: Never
            containers:
              - name: seed
                image: shop/web:1.4.0
                args: [seed]
                envFrom: [{secretRef: {name: db}}]

- name: Take the nightly backup now
  kubego.core.k8s_job:
    namespace: shop
    from_cronjob: backup
