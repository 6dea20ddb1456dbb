- task_id: order_count
  task_type: aggregate
  question: How many orders are there?
  difficulty: Easy
  sources: [orders]
  reference_steps: 3
- task_id: cities
  task_type: lookup
  question: Which cities have customers?
  difficulty: Easy
  sources: [customers]
  reference_steps: 3
- task_id: revenue
  task_type: aggregate
  question: What is the total revenue?
  difficulty: Easy
  sources: [orders]
  reference_steps: 3
- task_id: revenue_by_city
  task_type: join
  question: What is the revenue of each city?
  difficulty: Hard
  sources: [orders, customers]
  reference_steps: 4
- task_id: best_city
  task_type: join
  question: Which city has the most revenue?
  difficulty: Hard
  sources: [orders, customers]
  reference_steps: 4
- task_id: large_orders
  task_type: lookup
  question: Which orders are over 20?
  difficulty: Hard
  sources: [orders]
  reference_steps: 3
