<!-- What Husarion's C++ node does around its tree. -->
<root BTCPP_format="4" main_tree_to_execute="Manager">
  <include path="../../../../shared/trees/wild/husarion-ugv/safety.xml"/>

  <BehaviorTree ID="Manager">
    <Sequence>
      <WaitUntil><SubTree ID="ReadAll" _autoremap="true"/></WaitUntil>
      <ReactiveSequence>
        <!-- A topic that falls silent leaves its last values, and stops no other check. -->
        <ForceSuccess><SubTree ID="ReadAll" _autoremap="true"/></ForceSuccess>
        <KeepRunningUntilFailure>
          <Sequence>
            <ForceSuccess><SubTree ID="Safety" _autoremap="true"/></ForceSuccess>
            <Sleep msec="100"/>
          </Sequence>
        </KeepRunningUntilFailure>
      </ReactiveSequence>
    </Sequence>
  </BehaviorTree>

  <BehaviorTree ID="ReadAll">
    <ParallelAll>
      <ReadBattery/>
      <ReadStop/>
      <ReadSystem/>
      <ReadOutputs/>
      <ReadDrivers _onSuccess="driver_temp := max(drivers.state.temperature)"/>
    </ParallelAll>
  </BehaviorTree>
</root>
