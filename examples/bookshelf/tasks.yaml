# No task names a workspace: oma finds apps/api for backend and apps/web for frontend.
tasks:
  - id: plan
    agent: pm
    task: Plan a search by title or author, for the API and the page.
    access: read-only

  # These three start together once the plan is done, and each is given it.
  # Each works in a worktree of its own. The first two change the same file, and oma merges them.
  - id: api
    agent: backend
    task: Build the API side of the search.
    needs: [plan]
    check: node --test

  - id: health
    agent: backend
    task: Add a health route.
    needs: [plan]
    check: node --test

  - id: web
    agent: frontend
    task: Build the search box.
    needs: [plan]

  - id: tests
    agent: qa
    task: Cover the search with tests.
    needs: [api, health, web]
    check: node --test
