<root BTCPP_format="4" main_tree_to_execute="Drive">
  <BehaviorTree ID="Drive">
    <ReactiveSequence>
      <IsStopReleased/>
      <GoTo/>
    </ReactiveSequence>
  </BehaviorTree>
  <BehaviorTree ID="Turn">
    <Spin spin_dist="0.5"/>
  </BehaviorTree>
</root>
